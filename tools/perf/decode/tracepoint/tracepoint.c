// SPDX-License-Identifier: GPL-2.0-or-later
#include "decode/tracepoint/tracepoint.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "base/cursor.h"
#include "decode/tracepoint/tracepoint_set.h"

/* "-9223372036854775808," */
#define NUMBER_TEXT_SIZE 21

const struct tracepoint *tracepoints__find(const struct tracepoints *set, uint64_t config)
{
	return hash__find(&set->by_id, config, 0);
}

const struct tracepoint_field *tracepoint__field(const struct tracepoint *tracepoint,
						 const char *name)
{
	for (size_t i = 0; i < tracepoint->field_count; i++)
		if (!strcmp(tracepoint->fields[i].name, name))
			return &tracepoint->fields[i];
	return NULL;
}

static struct cursor slice(struct cursor raw, uint64_t offset, uint64_t size)
{
	cursor__take(&raw, offset);
	return cursor__split(&raw, size);
}

static struct cursor locate(const struct tep_format_field *format, const void *bytes, size_t size)
{
	struct cursor raw = { bytes, size, tep_is_file_bigendian(format->event->tep), !bytes };
	uint64_t offset = (uint32_t)format->offset, location;
	struct cursor field;

	/* An array without a size takes the rest. */
	field = slice(raw, offset, format->size ? (uint32_t)format->size : size - offset);
	if (!(format->flags & TEP_FIELD_IS_DYNAMIC))
		return field;
	location = cursor__u32(&field);
	raw.overrun = field.overrun;
	offset = format->flags & TEP_FIELD_IS_RELATIVE ? offset + format->size : 0;
	return slice(raw, offset + (location & 0xffff), location >> 16);
}

const void *tracepoint_field__bytes(const struct tracepoint_field *field, const void *raw,
				    size_t raw_size, size_t *size)
{
	struct cursor bytes = locate(field->format, raw, raw_size);

	*size = bytes.overrun ? 0 : bytes.left;
	return bytes.overrun ? NULL : bytes.at;
}

static uint64_t take_integer(struct cursor *bytes, size_t size, bool is_signed)
{
	uint64_t value = cursor__uint(bytes, size), sign = size ? 1ULL << (8 * size - 1) : 0;

	return is_signed ? (value ^ sign) - sign : value;
}

static const char *format_array(struct arena *arena, const struct tep_format_field *format,
				struct cursor bytes)
{
	bool is_signed = format->flags & TEP_FIELD_IS_SIGNED;
	size_t count = bytes.left / format->elementsize;
	char *text = arena__alloc(arena, count * NUMBER_TEXT_SIZE + sizeof("[]")), *end = text;

	if (!text)
		return NULL;
	*end++ = '[';
	for (size_t i = 0; i < count; i++)
		end += sprintf(end, i ? ",%" PRId64 : "%" PRId64,
			       (int64_t)take_integer(&bytes, format->elementsize, is_signed));
	*end = ']';
	return text;
}

bool tracepoint_field__integers(const struct tracepoint_field *field, const void *raw,
				size_t raw_size, uint64_t *values, size_t count)
{
	struct cursor bytes = locate(field->format, raw, raw_size);
	size_t size = bytes.left / count;

	if (bytes.overrun || (size != sizeof(uint32_t) && size != sizeof(uint64_t)))
		return false;
	for (size_t i = 0; i < count; i++)
		values[i] = take_integer(&bytes, size, field->format->flags & TEP_FIELD_IS_SIGNED);
	return true;
}

static int decode_field(struct arena *arena, const struct tracepoint_field *field,
			struct cursor bytes, struct value *value)
{
	switch (field->kind) {
	case FIELD_SIGNED:
	case FIELD_UNSIGNED:
		*value = value__integer(
			take_integer(&bytes, bytes.left, field->kind == FIELD_SIGNED));
		return 0;
	case FIELD_STRING:
		*value = value__text(
			arena__text(arena, bytes.at, strnlen((const char *)bytes.at, bytes.left)));
		break;
	case FIELD_ARRAY:
		*value = value__text(format_array(arena, field->format, bytes));
		break;
	case FIELD_BYTES:
		*value = (struct value){ .type = VALUE_BLOB, .blob = { bytes.at, bytes.left } };
		break;
	}
	return value->type == VALUE_NULL ? -ENOMEM : 0;
}

int tracepoint__decode(const struct tracepoint *tracepoint, const void *raw, size_t size,
		       const struct value **values)
{
	struct arena *arena = &tracepoint->set->decoded;
	struct value *decoded;
	int err = 0;

	arena__free(arena);
	*values = decoded = arena__alloc(arena, tracepoint->field_count * sizeof(*decoded));
	if (!decoded)
		return -ENOMEM;
	for (size_t i = 0; !err && i < tracepoint->field_count; i++) {
		struct cursor bytes = locate(tracepoint->fields[i].format, raw, size);

		if (!bytes.overrun)
			err = decode_field(arena, &tracepoint->fields[i], bytes, &decoded[i]);
	}
	return err;
}
