/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Rows as SQLite's b-tree cells (https://sqlite.org/fileformat2.html).
 *
 *   table leaf:  varint record size, varint rowid, record
 *   index:       varint record size, record of the key and the rowid
 *   record:      header size, one type for each column, then the columns' bytes
 *
 * A varint has 7 bits in a byte, high bits first, and the top bit set in all but
 * its last byte. An integer is big-endian, and its type gives its size. The
 * column that is the rowid is stored as NULL. No such cell overflows a page.
 */
#pragma once

#include <endian.h>
#include <stdint.h>
#include <string.h>

#include "base/macros.h"
#include "base/value.h"

/* Room for any cell, and for the bytes past its end that encoding may touch. */
#define CELL_ROOM 288
/* Ids stay below this, and so never need the irregular ninth byte of a varint. */
#define ROWID_LIMIT (1LL << 56)

/* A text's or a blob's type has twice its size added. */
enum { SERIAL_NULL = 0, SERIAL_ZERO = 8, SERIAL_BLOB = 12, SERIAL_TEXT = 13 };

/* A row of any types, whose first is the id. Returns 0 if it is too long, or has a real. */
size_t cell__put_values(uint8_t *cell, const struct value *row, size_t count);

static inline uint8_t *cell__put_varint(uint8_t *at, uint64_t value)
{
	for (int shift = (63 - __builtin_clzll(value | 1)) / 7 * 7; shift; shift -= 7)
		*at++ = 0x80 | value >> shift;
	*at++ = value & 0x7f;
	return at;
}

/* Writes the value's type to *@type and its bytes to @at, and returns their end. */
static inline uint8_t *cell__put_integer(uint8_t *type, uint8_t *at, int64_t value)
{
	/* By the number of bytes that the value needs, less one. */
	static const uint8_t types[] = { 1, 2, 3, 4, 5, 5, 6, 6 };
	static const uint8_t sizes[] = { 1, 2, 3, 4, 6, 6, 8, 8 };
	uint64_t bits = value;
	unsigned int top_byte, size;

	if (likely(bits <= 1)) {
		*type = SERIAL_ZERO + bits;
		return at;
	}
	/* The sign bit is the highest that differs from the bit below it. */
	top_byte = (63 ^ __builtin_clzll(bits ^ bits << 1)) / 8;
	size = sizes[top_byte];
	*type = types[top_byte];
	bits = htobe64(bits << (64 - 8 * size));
	memcpy(at, &bits, sizeof(bits));
	return at + size;
}

static inline size_t cell__put_index_entry(uint8_t *cell, int64_t key, int64_t rowid)
{
	uint8_t *record = cell + 1, *end = record + 3;

	record[0] = end - record;
	end = cell__put_integer(&record[1], end, key);
	end = cell__put_integer(&record[2], end, rowid);
	cell[0] = end - record;
	return end - cell;
}
