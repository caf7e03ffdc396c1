/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Merges the kernel's records from all the files of a recording, and returns them
 * in the order of their times. Records that the recorder itself wrote are left
 * out: the first pass has read those.
 */
#pragma once

#include "data/read/catalog.h"
#include "data/read/order.h"
#include "data/read/stream.h"

/* One file of the recording. */
struct merger_input {
	struct stream stream;
	uint64_t time; /* of the last record with a time that was read from it */
};

/* Zero it, add the inputs, and call merger__start(). */
struct merger {
	VECTOR(struct merger_input) inputs; /* those that have not ended */
	struct catalog *catalog; /* the counts in its info are updated as records are read */
	struct order order;
	struct raw_record last_read; /* returned directly if it is not to be sorted */
	struct source *source;
	struct raw_record large_sample; /* the last one returned, with its whole body */
	VECTOR(uint8_t) large_body;
	bool sorts; /* if false, records keep the order of the file */
	bool uses_rounds; /* there is one file, and it has FINISHED_ROUND records */
	size_t current; /* the input being read; valid while @turn_left is not 0 */
	size_t turn_left; /* bytes to read from it before an input is chosen again */
	uint64_t time; /* of the last sorted record that was returned */
};

/* Takes over @stream, from which nothing has been read. */
int merger__add_input(struct merger *merger, struct stream stream);
void merger__start(struct merger *merger, struct catalog *catalog);
/*
 * Returns 1 and a record, 0 at the end, or -errno. The record has its event and time filled in,
 * and is valid until the next call.
 */
int merger__next(struct merger *merger, const struct raw_record **raw);
/*
 * For when the record just returned has too large a size, so that its last @swallowed_size bytes
 * are really further records. Splits it, and queues all the pieces to be returned.
 */
int merger__split_record(struct merger *merger, const struct raw_record *raw,
			 size_t swallowed_size);
void merger__free(struct merger *merger);
