/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Decodes the raw bytes of a tracepoint's sample. A set (struct tracepoints) holds the
 * formats of one recording. One thread at a time may use it.
 */
#pragma once

#include <stdbool.h>

#include "abi/tracing.h"
#include "base/value.h"

struct tep_event;
struct tep_format_field;
struct tracepoints;

enum field_kind {
	FIELD_SIGNED, /* VALUE_INTEGER */
	FIELD_UNSIGNED, /* VALUE_INTEGER, with all its bits */
	FIELD_STRING, /* VALUE_TEXT, up to the first NUL */
	FIELD_ARRAY, /* of integers wider than a byte: VALUE_TEXT, a JSON array */
	FIELD_BYTES, /* anything else: VALUE_BLOB */
};

struct tracepoint_field {
	const char *name; /* valid UTF-8 */
	enum field_kind kind;
	bool common; /* common_pid and the others that every tracepoint has */
	struct tep_format_field *format;
};

/* Valid until its set is deleted. */
struct tracepoint {
	const char *system, *name; /* valid UTF-8 */
	uint64_t id;
	const struct tracepoint_field *fields; /* the common ones first */
	size_t field_count;
	struct tep_event *format; /* for the flags and symbols of its print format */
	struct tracepoints *set;
};

/* Borrows @data, which is a recording's info->tracing. Invalid formats are left out. */
int tracepoints__new(struct tracepoints **made, const struct tracing_data *data);
void tracepoints__delete(struct tracepoints *set);
/* By the attr.config of a PERF_TYPE_TRACEPOINT event; NULL if the recording does not describe it. */
const struct tracepoint *tracepoints__find(const struct tracepoints *set, uint64_t config);

/* Names a kernel address for "%ps": returns the function and sets *@start, or returns NULL. */
typedef const char *(*kernel_symbol_fn)(void *context, uint64_t address, uint64_t *start);
int tracepoints__name_symbols(struct tracepoints *set, kernel_symbol_fn find, void *context);

/* NULL if there is no such field. */
const struct tracepoint_field *tracepoint__field(const struct tracepoint *tracepoint,
						 const char *name);

/*
 * One value for each field, in their order; VALUE_NULL for one that lies outside @raw. They last
 * as long as @raw, and until the set next decodes. Returns 0 or -ENOMEM.
 */
int tracepoint__decode(const struct tracepoint *tracepoint, const void *raw, size_t size,
		       const struct value **values);

/* The start and *@size of a field's bytes, even of a dynamic array; NULL if outside @raw. */
const void *tracepoint_field__bytes(const struct tracepoint_field *field, const void *raw,
				    size_t raw_size, size_t *size);

/* Reads a field as @count integers of equal size. Returns false if it cannot be one of that. */
bool tracepoint_field__integers(const struct tracepoint_field *field, const void *raw,
				size_t raw_size, uint64_t *values, size_t count);

/*
 * What "perf script" shows after the event's name. These are bytes, not text: see text__print().
 * They last until the set next prints. NULL when out of memory.
 */
const char *tracepoint__print(const struct tracepoint *tracepoint, const void *raw, size_t size);
