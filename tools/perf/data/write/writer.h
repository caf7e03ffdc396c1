/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Writes a perf.data file, from the same structures that the reader hands out.
 *
 * As with perf, the header says "no data" until the file is finished, so a
 * reader knows the file of a writer that was killed, and finds in it every
 * record that had been flushed.
 *
 * The first failure sticks: later calls do nothing and return it again, so a
 * caller may check only writer__finish().
 */
#pragma once

#include "base/error.h"
#include "data/format/metadata.h"
#include "data/format/record.h"

struct writer;

/* Everything that this points to must outlive the writer. */
struct writer_layout {
	/*
	 * Each event's index is its place here. The writer adds to its attribute
	 * what a reader needs to tell records apart: the size, sample_id_all and
	 * PERF_SAMPLE_IDENTIFIER. Samples may hold IP, TID, TIME, ADDR, ID,
	 * STREAM_ID, CPU, PERIOD, CALLCHAIN, RAW, WEIGHT, DATA_SRC and TRANSACTION.
	 */
	const struct event *events;
	size_t event_count;
	/* With a trace: AUXTRACE_INFO's type and private words. */
	enum auxtrace_type aux_type;
	const uint64_t *aux_parameters;
	size_t aux_parameter_count;
	const char *const *command_line; /* ends with NULL; optional */
	bool foreign; /* made on another machine: don't describe this one */
};

/* @fd must be seekable, and stays the caller's. The file begins at its current offset. */
int writer__open(struct writer **opened, int fd, const struct writer_layout *layout);
/* Writes the feature sections and the header, and leaves the offset of @fd at the end. */
int writer__finish(struct writer *writer);
/* Undoes writer__finish(), so that more can be added. The file must end with the perf.data. */
int writer__resume(struct writer *writer);
void writer__free(struct writer *writer);

/*
 * Takes samples, MMAP, COMM, FORK, EXIT, ITRACE_START, AUX, LOST, LOST_SAMPLES and
 * TEXT_POKE. A record with no event belongs to the first. The flags in misc that
 * follow from the fields are added, and the build id of an MMAP also goes into
 * the file's table.
 */
int writer__record(struct writer *writer, const struct record *record);
/* Trace data of the ring @queue, padded with zeros to 8 bytes. The position is ignored. */
int writer__aux(struct writer *writer, uint32_t queue, const struct aux_buffer *buffer,
		const void *bytes);
/* Promises that no later record is older than one from before the previous call. */
int writer__end_round(struct writer *writer);
/* Hands all records so far to the kernel. */
int writer__flush(struct writer *writer);

/* Adds a file to the table of build ids, unless it is there. */
int writer__file(struct writer *writer, const struct recorded_file *file);
/* See abi/notes.h. A note replaces an earlier one of the same key. */
int writer__note(struct writer *writer, const char *key, const void *value, size_t size);
int writer__note_number(struct writer *writer, const char *key, uint64_t number);
