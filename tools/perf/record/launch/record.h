/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Runs a program under one of the engines, and leaves a perf.data. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"
#include "base/vector.h"

enum engine_choice { CHOOSE_AUTO, CHOOSE_HARDWARE, CHOOSE_SOFTWARE };

struct words {
	const char **items;
	size_t count, capacity;
};

/* What --core keeps of each thread unless --last says otherwise. */
#define DEFAULT_LAST 100000

struct record_options {
	char *const *command; /* ends with NULL; empty only with @attaches */
	const char *const *command_line; /* our own, to note in the file */
	const char *output;
	enum engine_choice engine;
	struct words events; /* none: Intel PT, or perf's default with @samples */
	uint64_t last; /* branches for the flight recorder to keep, or 0 for all */
	const char *core;
	const char *counters;
	struct words marker_files;
	bool quiet;
	bool no_cache; /* don't copy binaries to the build-id cache */

	struct words perf_flags; /* passed to "perf record" as they are */
	const char *kernel_flag; /* the first of them that the software engine cannot honour */
	bool samples; /* they set a rate or a period */
	bool attaches; /* they name processes or CPUs */
	bool sizes_ring; /* they include -m */
};

/*
 * Returns 0 and the program's exit status, which is 128 + N after signal N.
 * On failure no output is left.
 */
int record__run(const struct record_options *options, int *status, struct error *error);
