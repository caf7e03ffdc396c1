/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The software engine's perf.data. Records and trace go straight to the file,
 * or wait in the flight recorder for output__save(). As in the writer, the first
 * failure sticks.
 */
#pragma once

#include "data/format/aux_info.h"
#include "data/write/writer.h"
#include "record/launch/options.h"
#include "record/launch/trace_event.h"
#include "record/software/flight.h"

enum output_event { OUTPUT_TRACE, OUTPUT_MARKER, OUTPUT_EVENTS };

struct output {
	const char *path;
	int fd, failure;
	struct writer *writer;
	bool finished; /* the file is whole, and the writer must be resumed before it adds */
	struct flight *flight; /* NULL if everything is kept */

	const struct trace_event *event;
	struct event events[OUTPUT_EVENTS];
	uint64_t aux_parameters[AUX_PT_PARAMETERS];
	uint32_t queue_count;
	uint64_t branches_per_chunk;

	/* The newest time of any record: so far, and when the last two rounds ended. */
	uint64_t newest, last_round, floor;
};

/* An earlier file becomes PATH.old, as with perf. */
int output__open(struct output *output, const struct record_options *options,
		 const struct trace_event *event, struct error *error);
/* Removes the file unless it is to be kept. */
void output__close(struct output *output, bool keep);

/* The record must be no older than output->floor. */
void output__record(struct output *output, const struct record *record);
void output__trace(struct output *output, const struct encoded_chunk *chunk);
/* Call it after each look at every process. */
void output__end_round(struct output *output);
/* Call it now and then, after cutting every encoder. */
void output__tend(struct output *output);
/* Makes the file whole, with all that there is so far. More may follow. */
int output__save(struct output *output, struct error *error);
