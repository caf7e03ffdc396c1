/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Reads untrusted bytes. A read past the end yields zeros and sets @overrun,
 * so a parser reads all its fields and checks once.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

struct cursor {
	const uint8_t *at;
	size_t left; /* the bytes that can be read from @at on */
	bool swapped; /* the bytes are big-endian */
	bool overrun; /* a read went past the end; it stays set, and @left stays 0 */
};

static inline struct cursor cursor__over(const void *bytes, size_t size)
{
	return (struct cursor){ .at = bytes, .left = size };
}

/* Steps over @size bytes and returns where they start, or NULL. */
static inline const void *cursor__take(struct cursor *cursor, uint64_t size)
{
	const uint8_t *start = cursor->at;

	if (size > cursor->left) {
		cursor->overrun = true;
		cursor->left = 0;
		return NULL;
	}
	if (size) {
		cursor->at += size;
		cursor->left -= size;
	}
	return start;
}

static inline const void *cursor__take_array(struct cursor *cursor, uint64_t count, size_t size)
{
	uint64_t total;

	return cursor__take(cursor,
			    __builtin_mul_overflow(count, size, &total) ? UINT64_MAX : total);
}

/* The next @size bytes, as a cursor of their own. */
static inline struct cursor cursor__split(struct cursor *cursor, uint64_t size)
{
	const uint8_t *start = cursor__take(cursor, size);

	return (struct cursor){ start, start ? size : 0, cursor->swapped, cursor->overrun };
}

/* A string that ends with a NUL, which is stepped over and left out. */
static inline struct cursor cursor__string(struct cursor *cursor)
{
	size_t length = cursor->at ? strnlen((const char *)cursor->at, cursor->left) : 0;
	struct cursor string = cursor__split(cursor, length);

	cursor__take(cursor, 1);
	return string;
}

/* The same as a C string; NULL if the NUL is missing. */
static inline const char *cursor__c_string(struct cursor *cursor)
{
	struct cursor string = cursor__string(cursor);

	return cursor->overrun ? NULL : (const char *)string.at;
}

/* An unsigned integer of 1 to 8 bytes. */
static inline uint64_t cursor__uint(struct cursor *cursor, size_t size)
{
	const void *bytes = cursor__take(cursor, size);
	uint64_t value = 0;

	if (bytes)
		memcpy(&value, bytes, size);
	return cursor->swapped ? __builtin_bswap64(value) >> (64 - 8 * size) : value;
}

#define cursor__u8(cursor) ((uint8_t)cursor__uint(cursor, 1))
#define cursor__u16(cursor) ((uint16_t)cursor__uint(cursor, 2))
#define cursor__u32(cursor) ((uint32_t)cursor__uint(cursor, 4))
#define cursor__u64(cursor) cursor__uint(cursor, 8)

/* Seven bits a byte, the lowest first, as in DWARF and protocol buffers. */
static inline uint64_t cursor__leb128(struct cursor *cursor, bool is_signed)
{
	unsigned int shift = 0;
	uint64_t value = 0;
	uint8_t byte;

	do {
		byte = cursor__u8(cursor);
		value |= (uint64_t)(byte & 0x7f) << shift;
		shift += 7;
	} while (byte & 0x80 && shift < 64);
	return is_signed && byte & 0x40 && shift < 64 ? value | UINT64_MAX << shift : value;
}
