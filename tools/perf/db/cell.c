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
