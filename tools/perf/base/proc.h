/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What /proc says of running processes and threads, and of the kernel's settings. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/types.h>

#include "base/vector.h"

/* All zeros if there is no such thread. */
struct task_status {
	char name[16];
	char state; /* as ps shows it */
	pid_t pid, parent, tracer;
	pid_t own_tid; /* in its own pid namespace */
	int namespace_depth;
	uid_t user; /* the effective one */
	uint64_t handled_signals; /* bit N - 1 is set if signal N is caught or ignored */
	int seccomp_mode, seccomp_filters;
	bool has_memory; /* a kernel thread has none, nor has one that has exited */
	bool has_shadow_stack;
};

struct pids {
	pid_t *items;
	size_t count, capacity;
};

struct proc_mapping {
	uint64_t start, size, offset, inode;
	unsigned int prot; /* PROT_* */
	bool is_shared;
	const char *name; /* a path, a name such as "[vdso]", or "" */
};

/* These give /proc/@tid/@name: a descriptor or -errno, and a stream or NULL. */
int proc__open(pid_t tid, const char *name, int flags);
FILE *proc__open_text(pid_t tid, const char *name);
/* The first line of a file of /proc or /sys. False, and empty, if it cannot be read. */
bool proc__read_line(char *line, size_t size, const char *path_format, ...) PRINTF_LIKE(3, 4);
long proc__read_number(const char *path, long fallback);

struct task_status proc__status(pid_t tid);
/* In seconds, as time() counts; 0 if it is not known. */
time_t proc__start_time(pid_t pid);
/* These add to @found. */
int proc__processes(struct pids *found);
int proc__threads(pid_t pid, struct pids *found);
int proc__children(pid_t pid, struct pids *found);
bool pids__have(const struct pids *pids, pid_t pid);

/* Calls @take for each mapping, in order of address, until it gives something other than 0. */
int proc__read_maps(pid_t tid, int (*take)(void *context, const struct proc_mapping *mapping),
		    void *context);
/* Opens the file of a mapping, even if it is deleted or in a container, where that is allowed. */
int proc__open_mapped_file(pid_t pid, const struct proc_mapping *mapping);
