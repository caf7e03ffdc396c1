/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Writes an ELF core of a stopped process, as the kernel would, and adds a recording to it. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/user.h>

#include "base/error.h"
#include "base/output_file.h"
#include "base/vector.h"
#include "record/launch/fatal_signal.h"

struct core_thread {
	int32_t tid;
	struct user_regs_struct registers;
	struct user_fpregs_struct float_registers;
};

struct core_segment {
	uint64_t start, size;
	uint64_t offset; /* in the file at @path */
	unsigned int prot; /* PROT_* */
	char *path; /* NULL for anonymous memory */
};

/* What a core says of a process, apart from the contents of its memory. All zeros is empty. */
struct core_image {
	VECTOR(struct core_thread) threads; /* the first is the one that crashed */
	VECTOR(struct core_segment) segments; /* in order of address */
	uint64_t auxv[128];
	size_t auxv_size; /* in bytes */
	char name[16];
};

/* Adds every mapping of the process to which the live thread @tid belongs. */
int core_image__read_segments(struct core_image *image, pid_t tid);
void core_image__free(struct core_image *image);

/* A core that is being written. It gets its name once it has its recording. All zeros is none. */
struct core_file {
	FILE *stream; /* writes to @file; NULL if there is no core */
	struct output_file file; /* valid while there is a @stream */
};

/* @memory is the process's /proc/PID/mem. What its dump filter hides is left out. */
int core_file__write(struct core_file *core, const char *path, const struct core_image *image,
		     const struct fatal_signal *crash, int memory, struct error *error);
/* Adds the perf.data at @recording, and gives the core its name. On failure it is discarded. */
int core_file__finish(struct core_file *core, const char *path, const char *recording,
		      struct error *error);
void core_file__discard(struct core_file *core);
/* Tells the user of a crash, and where its trace is. @failure is NULL if the core was written. */
void core_file__report(const struct fatal_signal *crash, const char *path, const char *recording,
		       const char *failure);
