/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The keeper is a process that puts the software engine into running processes, and takes it
 * out again. It has a session of its own, so that it can still do that if the recorder is killed.
 */
#pragma once

#include "base/error.h"
#include "base/proc.h"

/* All zeros until it is started. */
struct keeper {
	pid_t pid;
	int socket;
};

struct found_thread {
	int32_t own_tid;
	char name[16];
	uint64_t *frames; /* as for REMARK_OPEN_CALLS */
	size_t frame_count;
};

struct found_file {
	uint64_t address;
	int fd; /* -1 once it is taken */
};

/* What a process had when it was attached to. All zeros is empty. */
struct found_process {
	VECTOR(struct found_thread) threads;
	VECTOR(struct found_file) files; /* of its executable mappings */
	size_t mappings_left; /* that the engine has yet to tell of */
	bool has_generated_code;
};

void found_process__free(struct found_process *found);

int keeper__start(struct keeper *keeper, const char *engine_path, struct error *error);
/* Returns the process's socket, on which the engine will begin; or -errno. */
int keeper__attach(const struct keeper *keeper, pid_t pid, struct found_process *found,
		   struct error *error);
/* After a success, let the thread make its exec, and then call keeper__attach_after_exec(). */
int keeper__watch_exec(const struct keeper *keeper, pid_t pid, pid_t own_tid, struct error *error);
/* As keeper__attach(). It gives -ENOEXEC if the exec has failed. */
int keeper__attach_after_exec(const struct keeper *keeper, struct found_process *found,
			      struct error *error);

/* These do nothing without a keeper, or for a process that it does not know. */
void keeper__keep_child(const struct keeper *keeper, pid_t pid, pid_t parent);
/* For a process that is gone, or that the engine is leaving. */
void keeper__release(const struct keeper *keeper, pid_t pid);
/* Releases all, whose sockets must be closed. Only keeper__finish() may follow. */
void keeper__release_all(const struct keeper *keeper);
/* Waits for that, and warns if it has failed. */
void keeper__finish(struct keeper *keeper);
