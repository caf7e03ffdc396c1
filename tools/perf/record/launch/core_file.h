/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Writes an ELF core of a stopped process, as the kernel would, and adds a recording to it. */
#pragma once

#include <limits.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/user.h>

#include "base/error.h"
#include "base/vector.h"
#include "data/read/recording.h"

struct fatal_signal {
	int signal, code;
	int32_t pid, tid;
	uint64_t address, ip;
};

#define CRASH_NOTES 5

/* A crash as a recording holds it. */
struct crash_notes {
	struct note notes[CRASH_NOTES];
	char values[CRASH_NOTES][24];
};

struct core_thread {
	int32_t tid;
	struct user_regs_struct registers;
	struct user_fpregs_struct float_registers;
};

struct core_segment {
	uint64_t start, size, offset;
	unsigned int prot;
	char *path; /* NULL for anonymous memory */
};

/* All zeros is an empty one. */
struct core_image {
	VECTOR(struct core_thread) threads; /* the one that crashed first */
	VECTOR(struct core_segment) segments; /* in order of address */
	uint64_t auxv[128];
	size_t auxv_size;
	char name[16];
};

/* Whether the default action of a signal is to dump core. */
bool signal__dumps_core(int signal);
/* The fault's address, for the signals that have one, else 0. */
uint64_t signal__fault_address(int signal, int code, uint64_t address);
void fatal_signal__describe(const struct fatal_signal *crash, struct crash_notes *described);

/* Copies the path. */
int core_image__add_segment(struct core_image *image, struct core_segment segment);
void core_image__free(struct core_image *image);

/* A core under a temporary name, until it has its recording. All zeros is none. */
struct core_file {
	FILE *stream;
	char temporary[PATH_MAX + 8];
};

/* @memory is the process's /proc/PID/mem. */
int core_file__write(struct core_file *core, const char *path, const struct core_image *image,
		     const struct fatal_signal *crash, int memory, struct error *error);
/* Adds the perf.data at @recording, and gives the core its name. On failure it is discarded. */
int core_file__finish(struct core_file *core, const char *path, const char *recording,
		      struct error *error);
void core_file__discard(struct core_file *core);
/* Tells the user of a crash, and where its trace is. @failure is NULL if the core was written. */
void core_file__report(const struct fatal_signal *crash, const char *path, const char *recording,
		       const char *failure);
