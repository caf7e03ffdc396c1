/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Gets a core from a program that "perf record" runs, whatever the limits and
 * core_pattern say. perf and all that it starts are followed with ptrace, which
 * stops them only for signals and new threads.
 */
#pragma once

#include "record/launch/child.h"
#include "record/launch/core_file.h"

struct crash_watch {
	const char *path; /* of the core; the caller sets it, and zeroes the rest */
	struct fatal_signal crash; /* its signal is 0 until there is one */
	struct core_file core;
	struct error error;
	int failure;
};

/* @perf was started as traced, and now runs. Warns and returns false if ptrace is forbidden. */
bool crash_watch__start(struct crash_watch *watch, struct child *perf);
/* Takes the place of child__poll(). */
void crash_watch__poll(struct crash_watch *watch, struct child *perf);
/* After a crash, completes the core with @recording, or discards it if that is NULL. */
void crash_watch__finish(struct crash_watch *watch, const char *recording);
