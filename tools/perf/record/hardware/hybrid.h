/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A hybrid CPU has several kinds of core, each with a PMU of its own. A group of events can
 * count on only one kind, and while a thread runs on another the whole group is off: markers
 * are missed, and counts are too low. So the command is kept on the kind that counts.
 */
#pragma once

#include <sched.h>

#include "base/error.h"

struct core_kind {
	const char *pmu; /* as in "cpu_core"; NULL if the counters work on every core */
	cpu_set_t cpus; /* those of that kind that we may use; not empty if there is a @pmu */
	char *counters; /* the list, with @pmu named in each hardware counter; NULL if no @pmu */
};

/* @counters may be NULL. Free the kind whatever this returns. */
int core_kind__choose(struct core_kind *kind, const char *counters, struct error *error);
void core_kind__free(struct core_kind *kind);
