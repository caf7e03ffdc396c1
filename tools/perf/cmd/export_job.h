/* SPDX-License-Identifier: GPL-2.0-or-later */
/* An export, for the commands that end in one. */
#pragma once

#include "base/vector.h"
#include "cmd/input.h"
#include "export/destination.h"
#include "export/export.h"

struct export_job {
	struct input input;
	struct destination output;
	struct export_filter filter;
	VECTOR(int32_t) tids; /* holds the filter's */
	const char *cache_key; /* a value for trace_info's CACHE_KEY_NAME, or NULL */
};

void export_job__init(struct export_job *job);
/*
 * Opens the input, a recording or a compact database, unless the caller has set its
 * recording. Frees all, and returns the exit status.
 */
int export_job__run(struct export_job *job);
