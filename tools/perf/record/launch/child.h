/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The process that we start and wait for. While it runs, a signal that would end
 * us is forwarded to it instead, so that we live to finish the recording.
 */
#pragma once

#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/resource.h>

#include "base/error.h"

struct child_setup {
	const char *path;
	const char *const *argv; /* ends with NULL */
	char *extra_variable; /* "NAME=VALUE", added last to its environment; or NULL */
	int inherited_fd; /* stays open across the exec; or -1 */
	bool silent; /* its standard streams are /dev/null */
	bool no_core; /* the kernel is to write no core for it */
	const cpu_set_t *cpus; /* on which it may run; NULL for the same as ours */
	bool traced; /* it stops before the exec, so that we can attach with ptrace */
	pid_t tracer; /* may attach to it though it is no ancestor; or 0 */
};

struct child {
	pid_t pid; /* 0 if nothing was started */
	int signals; /* a signalfd: call child__take_signals() when it is readable */
	bool exited;
	int wait_status; /* as from waitpid(); valid once @exited */

	/* Our settings from before child__start(). The child gets these, and so do we at the end. */
	sigset_t mask;
	struct sigaction on_child;
	struct rlimit open_files;
};

/* Without @setup nothing is started yet, and a signal that would end us counts as its exit. */
int child__start(struct child *child, const struct child_setup *setup, struct error *error);
/* Starts it later. */
int child__spawn(struct child *child, const struct child_setup *setup, struct error *error);
/* Forwards pending signals, except SIGUSR2, which asks for a snapshot. True if that one came. */
bool child__take_signals(struct child *child);
/* Updates @exited, without waiting. */
void child__poll(struct child *child);
/* Waits for it to exit, restores our signals, and returns its status as a shell would. */
int child__finish(struct child *child);
