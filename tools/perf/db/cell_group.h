/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Encodes rows of integers as cells, many at a time.
 *
 * SQLite accepts an integer stored in more bytes than it needs. So a "group" of
 * rows can share one header, and encoding a row is one store for each column, with
 * no test. A column that is all 0 or all 1 takes no bytes. Groups are small, so
 * that one large value widens few rows.
 */
#pragma once

#include "db/cell.h"

#define CELL_GROUP_ROWS 64
#define CELL_HEADER_ROOM 32

/* How the rows of one group are encoded. */
struct cell_layout {
	uint8_t header[CELL_HEADER_ROOM];
	size_t record_size; /* the header included */
	size_t field_count; /* the columns that take bytes */
	struct cell_field {
		uint8_t pick; /* the value's position in the row */
		uint8_t size; /* the bytes that it is stored in */
		uint8_t offset; /* of those, in the record */
	} fields[CELL_HEADER_ROOM];

	/*
	 * The same fields in chunks of up to 16 bytes, or none if they are written one by one.
	 * A chunk is made from two pairs of neighbouring values, each by one byte shuffle.
	 */
	size_t chunk_count;
	struct cell_chunk {
		uint8_t shuffles[2][16];
		uint8_t picks[2]; /* the position in the row of each pair's first value */
		uint8_t offset; /* of the chunk, in the record */
	} chunks[CELL_HEADER_ROOM];
};

/* Finds a layout that holds all the rows. Each stores row[0], its id, and each row[picks[i]]. */
void cell_layout__fit(struct cell_layout *layout, const int64_t *rows, size_t count, size_t arity,
		      const uint8_t *picks, size_t pick_count);

/* The size of the cell for the row of id @rowid. */
size_t cell_layout__size(const struct cell_layout *layout, int64_t rowid);
/* Encodes the rows one after another. Their ids must have the same varint length. */
void cell__put_rows(uint8_t *restrict cells, const int64_t *rows, size_t count, size_t arity,
		    const struct cell_layout *restrict layout);
