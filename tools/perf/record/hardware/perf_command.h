/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The command line of a "perf record". The trial and the real recording begin theirs alike. */
#pragma once

#include <limits.h>

#include "record/hardware/rings.h"

struct perf_command {
	char path[PATH_MAX];
	char ring_sizes[48]; /* the value of -m, which @argv points to */
	struct words argv; /* the caller frees it */
	int err; /* of the first word that could not be added */
};

/* Finds perf, and adds the output and the flags that shape the rings. */
int perf_command__begin(struct perf_command *perf, const struct record_options *options,
			const struct trace_event *event, const struct ring_sizes *sizes,
			const char *output, struct error *error);
void perf_command__add(struct perf_command *perf, const char *word);
void perf_command__add_pair(struct perf_command *perf, const char *first, const char *second);
