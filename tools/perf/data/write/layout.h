/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What must be known of a perf.data file before its first record is written. */
#pragma once

#include "data/format/metadata.h"
#include "data/format/record.h"

/* Everything that this points to must outlive the writer. */
struct writer_layout {
	/*
	 * At least one, each with its place in this array as its index. Their samples may hold IP,
	 * TID, TIME, ADDR, ID, STREAM_ID, CPU, PERIOD, CALLCHAIN, RAW, WEIGHT, DATA_SRC and
	 * TRANSACTION.
	 */
	const struct event *events;
	size_t event_count;
	enum auxtrace_type aux_type; /* AUXTRACE_NONE for a file without a trace */
	const uint64_t *aux_parameters; /* with a trace: see enum aux_parameter */
	size_t aux_parameter_count;
	const char *const *command_line; /* ends with NULL; optional */
	bool foreign; /* recorded on another machine: leave out this one's name, kernel and CPU */
};

/* The id that the event's records carry in the file. It is never 0, which means "no id". */
static inline uint64_t layout__event_id(const struct event *event)
{
	return event->index + 1;
}

/* The event's attribute, plus what a reader needs to tell which event a record belongs to. */
static inline struct perf_event_attr layout__event_attr(const struct event *event)
{
	struct perf_event_attr attr = event->attr;

	attr.size = sizeof(attr);
	attr.sample_id_all = 1;
	attr.sample_type |= PERF_SAMPLE_IDENTIFIER;
	return attr;
}
