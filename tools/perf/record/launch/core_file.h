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
#include "data/read/recording.h"

struct fatal_signal {
	int signal, code; /* si_signo and si_code */
	int32_t pid, tid; /* the thread that got it */
	uint64_t address; /* see signal__fault_address() */
	uint64_t ip; /* the instruction that faulted, or that would have run next */
};

#define CRASH_NOTES 5

/* A fatal signal as the notes of a recording. */
struct crash_notes {
	struct note notes[CRASH_NOTES]; /* they point into @values */
	char values[CRASH_NOTES][24];
};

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

/* Whether the default action of a signal is to dump core. */
bool signal__dumps_core(int signal);
/* The fault's address, for the signals that have one, else 0. */
uint64_t signal__fault_address(int signal, int code, uint64_t address);
void fatal_signal__describe(const struct fatal_signal *crash, struct crash_notes *described);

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
