/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Splits a range of a file into records, and resynchronises after damage. */
#pragma once

#include "data/read/raw_record.h"
#include "data/source.h"

/*
 * Most of a large sample is a stack dump, which costs more to copy than to unwind. So the scanner
 * reads only this much of one, which has its id and its time.
 */
#define SAMPLE_HEAD_SIZE 64

/* To start one, set the first four fields and zero the rest. */
struct scanner {
	struct source *source;
	uint64_t at; /* the position of the next record; at most @end */
	uint64_t end;
	bool swapped; /* the file is big-endian */
	/*
	 * A payload is data that follows a record and is not counted in its header's size, such as
	 * the trace after an AUXTRACE record. That of the last record returned ends at @at.
	 */
	uint64_t payload_size;
	uint8_t *window; /* the read buffer; NULL before the first record */
	uint64_t window_start; /* the position of its first byte */
	size_t window_size; /* how many of its bytes are valid */
	uint8_t sample_head
		[SAMPLE_HEAD_SIZE]; /* the body of the last record, if it is a large sample */
	int err; /* a failed read or an interrupt; it ends the scan */
};

/* Returns 1 and a record that is valid until the next call, 0 at the end, or -errno. */
int scanner__next(struct scanner *scanner, struct raw_record *raw);
void scanner__free(struct scanner *scanner);
