/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Parses the body of a PERF_RECORD_SAMPLE. */
#pragma once

#include "data/read/events.h"

#define RECORD_WORDS_MAX ((RECORD_SIZE_MAX + 1) / sizeof(uint64_t))

/* The arrays of the last sample parsed may point into this. */
struct sample_parser {
	const struct events *events; /* to find the event of each counter */
	size_t words_used;
	uint64_t words[RECORD_WORDS_MAX]; /* copies of arrays that were swapped or not aligned */
	struct counter_value counters[RECORD_WORDS_MAX];
};

/* @record has its event set, and its sample zeroed. @body is left just after the last field. */
void sample_parser__parse(struct sample_parser *parser, struct cursor *body, struct record *record);
