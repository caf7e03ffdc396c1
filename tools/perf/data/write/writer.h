/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Writes a perf.data file, from the same structures that the reader returns.
 *
 * As with perf, the header gives the data a size of 0 until the file is finished.
 * So a reader can tell that the writer was killed, and still finds every record
 * that had been flushed.
 *
 * After the first failure, nothing more is written and every call returns that
 * error, so a caller may check only writer__finish().
 */
#pragma once

#include "base/error.h"
#include "data/write/layout.h"

struct writer;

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
/*
 * Writes a FINISHED_ROUND record. It promises the reader that no record after it is older than
 * any that was written before the previous FINISHED_ROUND.
 */
int writer__end_round(struct writer *writer);
/* Writes all buffered records to the file. */
int writer__flush(struct writer *writer);

/* See abi/notes.h. A note replaces an earlier one of the same key. */
int writer__note(struct writer *writer, const char *key, const void *value, size_t size);
int writer__note_number(struct writer *writer, const char *key, uint64_t number);
