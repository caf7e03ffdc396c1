/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A perf map is the file /tmp/perf-PID.map, in which a JIT names its code. Each
 * line is "START SIZE NAME", with the numbers in hexadecimal. The lines have no
 * times, so where two overlap the later wins.
 */
#pragma once

#include "machine/contents.h"
#include "machine/sources.h"

/* These add the symbols of @dso to @contents->generated. They return 0 or -ENOMEM. */

int perf_map__add_text(struct dso_contents *contents, struct dso *dso, struct cursor text);
/* From the recording's copy if it has one, or else from /tmp. A missing map is no error. */
int perf_map__add_process(struct dso_contents *contents, struct dso *dso,
			  const struct dso_sources *sources, int32_t pid);
