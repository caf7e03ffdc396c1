/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The software engine's perf.data. Records and trace go straight to the file,
 * or wait in the flight recorder for output__save(). After the first failure,
 * later calls are harmless, and output__save() reports it.
 *
 * A round is one look at every traced process. Readers sort records by time, and
 * rely on no record being older than the end of the round before last.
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
	int fd;
	int failure; /* the first -errno, or 0 */
	struct writer *writer;
	bool finished; /* the file is complete; resume the writer before adding to it */
	struct flight *flight; /* NULL if everything is kept */
	bool packs_rings; /* for speed, their branches are estimated and not counted */
	bool is_partly_saved; /* by output__save_thread() */

	const struct trace_event *event;
	struct event events[OUTPUT_EVENTS];
	uint64_t aux_parameters[AUX_PT_PARAMETERS];
	uint32_t queue_count; /* AUX queues so far: one for each thread */
	uint64_t branches_per_chunk; /* an encoder cuts its buffer after this many */

	uint64_t newest; /* the latest time of any record */
	uint64_t last_round; /* @newest when the last round ended */
	uint64_t floor; /* @newest when the round before that ended */
};

/* An earlier file becomes PATH.old, as with perf. */
int output__open(struct output *output, const struct record_options *options,
		 const struct trace_event *event, struct error *error);
/* Removes the file unless it is to be kept. */
void output__close(struct output *output, bool keep);

/* The record must be no older than output->floor. */
void output__record(struct output *output, const struct record *record);
void output__trace(struct output *output, const struct encoded_chunk *chunk);
void output__end_round(struct output *output);
/* Writes out buffered data, or prunes the flight recorder. Cut every encoder first. */
void output__flush(struct output *output);
/* Writes one thread's ring at once. The next output__save() leaves that ring alone. */
void output__save_thread(struct output *output, int32_t tid);
/* Makes the file a complete recording of everything so far. More may follow. */
int output__save(struct output *output, struct error *error);
