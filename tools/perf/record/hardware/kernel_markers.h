/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Markers for "perf record". One uprobe event has a probe on every perf_db_mark().
 * It leads a group of the user's counters, so each of its samples reads them.
 */
#pragma once

#include "record/hardware/hybrid.h"
#include "record/launch/options.h"

struct kernel_markers {
	char *event; /* for "perf record -e"; NULL if there are no probes */
	int control; /* tracefs's uprobe_events, open for writing; negative if there are no probes */
	struct core_kind cores; /* on which the group counts */
	bool refused; /* kernel_markers__add() failed because the kernel gives us no uprobes */
};

/* Whether the user asked for markers. Otherwise they are added if the command has any. */
bool kernel_markers__requested(const struct record_options *options);
/*
 * A failure leaves @markers with no probes. This may move the process to a mount namespace of
 * its own, so call it before starting threads.
 */
int kernel_markers__add(struct kernel_markers *markers, const struct record_options *options,
			bool per_thread, struct error *error);
/* Call it once perf has exited. */
void kernel_markers__remove(struct kernel_markers *markers);
