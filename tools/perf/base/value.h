/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One field of a row. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum value_type { VALUE_NULL, VALUE_INTEGER, VALUE_REAL, VALUE_TEXT, VALUE_BLOB };

struct value {
	enum value_type type;
	union {
		int64_t integer;
		double real;
		const char *text; /* valid UTF-8 */
		struct {
			const void *bytes;
			size_t size;
		} blob;
	};
};

static inline struct value value__integer(uint64_t bits)
{
	return (struct value){ .type = VALUE_INTEGER, .integer = (int64_t)bits };
}

static inline struct value value__text(const char *text)
{
	return (struct value){ .type = text ? VALUE_TEXT : VALUE_NULL, .text = text };
}
