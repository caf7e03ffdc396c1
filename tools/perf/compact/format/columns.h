/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A blob is one zstd frame, with its content's size and checksum. The content is:
 *
 *   the blob's id, so that one blob cannot pass for another
 *   the number of columns
 *   for each column: its size in bytes, and then those bytes
 *
 * A column is a series of 64-bit values, each usually the error of a prediction,
 * and so usually 0. N zeros in a row are a zero byte and then N. Any other value
 * is zigzag coded: -1 is 1, 1 is 2, -2 is 3. Every number is a LEB128 varint.
 * All arithmetic on values wraps around, so no row is too odd to be stored.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <zstd.h>

#include "base/vector.h"

#define MAX_BLOB_COLUMNS 64

struct column_writer {
	uint8_t *at; /* the end of the bytes so far */
	uint64_t zeros; /* those that are not written yet */
};

/* Makes one blob after another, and reuses its memory. All zeros is a new one. */
struct packer {
	size_t count; /* the columns of the blob that is being made */
	struct column_writer columns[MAX_BLOB_COLUMNS];
	VECTOR(uint8_t) buffers[MAX_BLOB_COLUMNS]; /* where the columns write */
	VECTOR(uint8_t) content;
	VECTOR(uint8_t) blob; /* valid from packer__finish() to the next call of it */
	ZSTD_CCtx *zstd; /* NULL until first used */
};

/* Adds @count columns, with room for @values in each. NULL when out of memory. */
struct column_writer *packer__add_columns(struct packer *packer, size_t count, size_t values);
/* Compresses the columns into @packer->blob, and starts the next blob. */
int packer__finish(struct packer *packer, int64_t blob_id);
void packer__free(struct packer *packer);

static inline uint8_t *varint__put(uint8_t *at, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		*at++ = value | 0x80;
	*at++ = value;
	return at;
}

static inline void column__put(struct column_writer *column, uint64_t value)
{
	uint8_t *at = column->at;
	uint64_t zeros = column->zeros;

	if (!value) {
		column->zeros = zeros + 1;
		return;
	}
	if (zeros) {
		*at = 0;
		at = varint__put(at + 1, zeros);
	}
	at = varint__put(at, value << 1 ^ -(value >> 63));
	*column = (struct column_writer){ at, 0 };
}

struct column_reader {
	const uint8_t *at, *end;
	uint64_t zeros; /* those that are still to be given */
	bool malformed; /* a read went past the end, or met a bad varint; it stays set */
};

/* Reads one blob after another. All zeros is a new one. */
struct unpacker {
	size_t count, taken; /* the blob's columns, and how many of them were handed out */
	struct column_reader columns[MAX_BLOB_COLUMNS];
	VECTOR(uint8_t) content;
	ZSTD_DCtx *zstd; /* NULL until first used */
};

/* -EBADMSG if the blob is damaged. */
int unpacker__open(struct unpacker *unpacker, int64_t blob_id, const void *blob, size_t size);
/* The next @count columns. Those that the blob lacks are empty, and make the check fail. */
struct column_reader *unpacker__take_columns(struct unpacker *unpacker, size_t count);
/* -EBADMSG unless every column was read exactly to its end. */
int unpacker__check(const struct unpacker *unpacker);
void unpacker__free(struct unpacker *unpacker);

uint64_t column__long_varint(struct column_reader *column);

static inline uint64_t column__varint(struct column_reader *column)
{
	if (likely(column->at < column->end && *column->at < 0x80))
		return *column->at++;
	return column__long_varint(column);
}

/* 0 once the column is malformed. */
static inline uint64_t column__get(struct column_reader *column)
{
	uint64_t coded;

	if (column->zeros) {
		column->zeros--;
		return 0;
	}
	coded = column__varint(column);
	if (!coded)
		column->zeros = column__varint(column) - 1;
	return coded >> 1 ^ -(coded & 1);
}

/* Takes the zeros that come next, up to @most of them, and returns their number. */
static inline uint64_t column__skip_zeros(struct column_reader *column, uint64_t most)
{
	uint64_t count;

	if (!column->zeros && column->at < column->end && !*column->at) {
		column->at++;
		column->zeros = column__varint(column);
	}
	count = min(column->zeros, most);
	column->zeros -= count;
	return count;
}
