/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the user asked to record. Both engines read it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"
#include "base/error.h"
#include "base/proc.h"
#include "base/vector.h"
#include "record/launch/watch_request.h"

enum engine_choice { CHOOSE_AUTO, CHOOSE_HARDWARE, CHOOSE_SOFTWARE };

/* A vector of borrowed strings. */
struct words {
	const char **items;
	size_t count, capacity;
};

/* The number of branches that --core keeps for each thread, unless --last is given. */
#define DEFAULT_LAST 100000
/* The same for --trigger, whose ring should hold a whole slow call. */
#define DEFAULT_TRIGGER_LAST 2000000

struct record_options {
	char *const *command; /* ends with NULL; empty only with @attaches */
	const char *const *command_line; /* perf-db's own arguments, to save in the recording */
	const char *output; /* the recording's path, or "-" for standard output */
	const char *database; /* where "run" will export the recording, or NULL */
	enum engine_choice engine;
	struct words events; /* if empty: Intel PT, or perf's default event with @samples */
	uint64_t last; /* branches for the flight recorder to keep, or 0 for all */
	const char *core; /* where to write a core after a crash, or NULL; implies @last */
	const char *counters; /* events to read at each marker, separated by commas; or NULL */
	struct words marker_files; /* to search for markers, besides the command */
	bool names_language; /* make Python, Node and Java name their functions */
	VECTOR(struct watch_request) watches;
	unsigned int watch_roles; /* of them all: enum site_role */
	struct pids pids; /* the processes to attach to */
	uint64_t delay, duration; /* in nanoseconds; 0 for none */
	bool no_stack_hints; /* for the software engine: see abi/stack_hint.h */
	bool quiet;
	bool no_cache; /* don't copy binaries to the build-id cache */

	struct words perf_flags; /* passed to "perf record" unchanged, in their long forms */
	const char *kernel_flag; /* the first of them that the software engine refuses, or NULL */
	bool samples; /* @perf_flags set a rate or a period */
	bool attaches; /* @perf_flags name processes or CPUs */
	struct arena joined_flags; /* holds those of the form "--flag=value", and watched names */
};

/* Whether the user gave perf's flag of this long name. */
bool perf_flags__have(const struct record_options *options, const char *name);
/* The last value given to a flag that needs one, or NULL. */
const char *perf_flags__value(const struct record_options *options, const char *name);
