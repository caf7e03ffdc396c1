// SPDX-License-Identifier: GPL-2.0-or-later
#include "db/cell.h"

#include <stdbool.h>

/* With its size and its rowid, such a record is within CELL_ROOM. */
#define MAX_RECORD_SIZE 256
/* A type takes up to two bytes, and cell__put_integer() writes eight. */
#define FIELD_ROOM 10

/* The header and the body grow apart, since the header's size is not known until the end. */
struct cell_record {
	uint8_t types[MAX_RECORD_SIZE], body[MAX_RECORD_SIZE];
	size_t types_size, body_size;
};

static size_t cell_record__size(const struct cell_record *record)
{
	return 1 + record->types_size + record->body_size;
}

static bool cell_record__add_bytes(struct cell_record *record, unsigned int type, const void *bytes,
				   size_t size)
{
	if (size > MAX_RECORD_SIZE - FIELD_ROOM - cell_record__size(record))
		return false;
	record->types_size = cell__put_varint(record->types + record->types_size, type + 2 * size) -
			     record->types;
	memcpy(record->body + record->body_size, bytes, size);
	record->body_size += size;
	return true;
}

static bool cell_record__add(struct cell_record *record, const struct value *value)
{
	if (cell_record__size(record) > MAX_RECORD_SIZE - FIELD_ROOM)
		return false;
	switch (value->type) {
	case VALUE_NULL:
		return cell_record__add_bytes(record, SERIAL_NULL, "", 0);
	case VALUE_TEXT:
		return cell_record__add_bytes(record, SERIAL_TEXT, value->text,
					      strlen(value->text));
	case VALUE_BLOB:
		return cell_record__add_bytes(record, SERIAL_BLOB, value->blob.bytes,
					      value->blob.size);
	case VALUE_INTEGER:
		record->body_size = cell__put_integer(&record->types[record->types_size++],
						      record->body + record->body_size,
						      value->integer) -
				    record->body;
		return true;
	default:
		return false;
	}
}

size_t cell__put_values(uint8_t *cell, const struct value *row, size_t count)
{
	struct cell_record record;
	uint8_t *at;

	record.types[0] = SERIAL_NULL;
	record.types_size = 1;
	record.body_size = 0;
	for (size_t i = 1; i < count; i++)
		if (!cell_record__add(&record, &row[i]))
			return 0;

	at = cell__put_varint(cell, cell_record__size(&record));
	at = cell__put_varint(at, row[0].integer);
	*at++ = 1 + record.types_size;
	at = mempcpy(at, record.types, record.types_size);
	at = mempcpy(at, record.body, record.body_size);
	return at - cell;
}

/* Two neighbouring columns, handled as one vector. */
typedef int64_t column_pair __attribute__((vector_size(16), aligned(8), may_alias));

/* The bits in which any value of each column differs from its first. */
static column_pair find_differences(const int64_t *columns, size_t count, size_t arity)
{
	column_pair first = *(const column_pair *)columns, differences = { 0 };

#pragma GCC unroll 8
	for (size_t i = 0; i < count; i++)
		differences |= *(const column_pair *)(columns + i * arity) ^ first;
	return differences;
}

/* A value whose type can hold every value of the column. */
static int64_t widest_value(int64_t first, int64_t differences)
{
	if (!differences)
		return first;
	return (differences | first) < 0 ? INT64_MIN : differences | first | INT8_MAX;
}

void cell_layout__fit(struct cell_layout *layout, const int64_t *rows, size_t count, size_t arity,
		      const uint8_t *picks, size_t pick_count)
{
	uint8_t *types = layout->header + 2, scratch[sizeof(int64_t)];
	column_pair differences = { 0 };
	size_t pair = 0;

	*layout = (struct cell_layout){ .header = { 2 + pick_count, SERIAL_NULL },
					.record_size = 2 + pick_count };
	for (size_t i = 0; i < pick_count; i++) {
		size_t size;

		if (!i || picks[i] > pair + 1) {
			pair = min(picks[i], arity - 2);
			differences = find_differences(rows + pair, count, arity);
		}
		size = cell__put_integer(&types[i], scratch,
					 widest_value(rows[picks[i]],
						      differences[picks[i] - pair])) -
		       scratch;
		if (size)
			layout->fields[layout->field_count++] =
				(struct cell_field){ picks[i], 64 - 8 * size, layout->record_size };
		layout->record_size += size;
	}
}

size_t cell_layout__size(const struct cell_layout *layout, int64_t rowid)
{
	uint8_t prefix[2 * sizeof(int64_t)];

	return cell__put_varint(cell__put_varint(prefix, layout->record_size), rowid) - prefix +
	       layout->record_size;
}

/* Puts seven bits of @value in each byte, as a varint has them. */
static uint64_t spread_bits(uint64_t value)
{
	value = (value & 0xfffffff) | (value & 0xfffffff0000000) << 4;
	value = (value & 0x3fff00003fff) | (value & 0xfffc0000fffc000) << 2;
	return (value & 0x7f007f007f007f) | (value & 0x3f803f803f803f80) << 1;
}

static void put_bytes(uint8_t *at, uint64_t value, unsigned int unused_bits)
{
	value = htobe64(value << unused_bits);
	memcpy(at, &value, sizeof(value));
}

void cell__put_rows(uint8_t *restrict cells, const int64_t *rows, size_t count, size_t arity,
		    const struct cell_layout *restrict layout)
{
	const uint64_t continuation_bits = 0x8080808080808000;
	uint8_t size_bytes[2] = { 0 };
	size_t rowid_at = cell__put_varint(size_bytes, layout->record_size) - size_bytes;
	size_t record_at = cell_layout__size(layout, rows[0]) - layout->record_size;

	for (; count--; rows += arity, cells += record_at + layout->record_size) {
		uint8_t *record = cells + record_at;

		memcpy(cells, size_bytes, sizeof(size_bytes));
		put_bytes(cells + rowid_at, spread_bits(rows[0]) | continuation_bits,
			  64 - 8 * (record_at - rowid_at));
		memcpy(record, layout->header, sizeof(layout->header));
#pragma GCC unroll 4
		for (size_t i = 0; i < layout->field_count; i++)
			put_bytes(record + layout->fields[i].offset, rows[layout->fields[i].pick],
				  layout->fields[i].shift);
	}
}
