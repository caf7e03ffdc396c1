/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Writes a core of a program that "perf record" runs, whatever "ulimit -c" and
 * core_pattern say. We follow perf and its descendants with ptrace, which stops
 * them only at signals and when they start a thread or a process.
 */
#pragma once

#include "record/launch/child.h"
#include "record/launch/core_file.h"

struct crash_watch {
	const char *path; /* of the core; the caller sets it, and zeroes the rest */
	struct fatal_signal crash; /* its signal is 0 until there is one */
	struct core_file core; /* written at the crash; it still lacks the recording */
	int err; /* why the core of @crash could not be written, or 0 */
	struct error error; /* the message for @err */
};

/* Attaches to @perf, started with .traced, and resumes it. False, with a warning, if that fails. */
bool crash_watch__start(struct crash_watch *watch, struct child *perf);
/* Call this instead of child__poll(). It also handles the stops of every traced thread. */
void crash_watch__poll(struct crash_watch *watch, struct child *perf);
/* After a crash, completes the core with @recording, or discards it if that is NULL. */
void crash_watch__finish(struct crash_watch *watch, const char *recording);
