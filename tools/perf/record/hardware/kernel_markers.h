/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Markers for "perf record". One uprobe event has a probe on every perf_db_mark().
 * It leads a group of the user's counters, so each of its samples reads them.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

struct kernel_marker_options {
	/*
	 * perf's event names, with commas. If this is NULL and there are no files,
	 * the user did not ask for markers: they are recorded where the command has
	 * some and the kernel allows it.
	 */
	const char *counters;
	const char *const *files; /* to search, besides those that the command names */
	size_t file_count;
	char *const *command;
	const char *const *perf_flags; /* those that perf will get, in their long forms */
	size_t perf_flag_count;
	bool per_thread; /* perf will also get --per-thread */
};

struct kernel_markers {
	char *event; /* for "perf record -e"; NULL if there are no probes */
	int control; /* tracefs's uprobe_events, open for writing; negative if there are no probes */
};

/* May move this process to a mount namespace of its own, so call it before starting threads. */
int kernel_markers__add(struct kernel_markers *markers, const struct kernel_marker_options *options,
			struct error *error);
/* Call it once perf has exited. */
void kernel_markers__remove(struct kernel_markers *markers);
