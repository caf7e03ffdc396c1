/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The process that we start and wait for. While it runs, the signals that would
 * end us are passed on to it, so that the recording is always finished.
 */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <sys/resource.h>

#include "base/error.h"

struct child_setup {
	const char *path;
	const char *const *argv;
	int inherited_fd; /* stays open across the exec; or -1 */
	bool silent; /* its standard streams are /dev/null */
	bool no_core;
	bool traced; /* it stops before the exec, for us to seize it */
};

struct child {
	pid_t pid;
	int signals; /* becomes readable when there is work for child__take_signals() */
	bool exited;
	int wait_status;

	/* As they were, and as the child gets them. */
	sigset_t mask;
	struct sigaction on_child;
	struct rlimit open_files;
};

int child__start(struct child *child, const struct child_setup *setup, struct error *error);
/* Passes signals on. Returns whether a SIGUSR2, which is for us, was among them. */
bool child__take_signals(struct child *child);
/* Notes whether it has exited. */
void child__poll(struct child *child);
/* Waits for its end, restores our signals, and returns its status as a shell would. */
int child__finish(struct child *child);
