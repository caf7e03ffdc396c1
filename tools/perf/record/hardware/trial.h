/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The trial: perf records "true", with the event and the rings of the real recording. Nothing
 * else tells for sure whether trace hardware works for this user, with this perf.
 */
#pragma once

#include "record/hardware/rings.h"

/*
 * Sets @sizes to the largest rings that work. Fails, and says why, if no trace comes of it:
 * with -EACCES if perf itself failed.
 */
int trial__find_rings(struct ring_sizes *sizes, const struct record_options *options,
		      const struct trace_event *event, struct error *why);
