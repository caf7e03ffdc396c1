// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "base/cursor.h"
#include "decode/tracepoint/tracepoint_set.h"

/* "-9223372036854775808," */
#define NUMBER_TEXT_SIZE 21

static bool is_integer_size(unsigned int size)
{
	return size == 1 || size == 2 || size == 4 || size == 8;
}

static enum field_kind kind_of(const struct tep_format_field *format)
{
	bool is_array = format->flags & (TEP_FIELD_IS_ARRAY | TEP_FIELD_IS_DYNAMIC) ||
			!format->size;

	if (!is_array && !is_integer_size(format->size))
		return FIELD_BYTES;
	if (!is_array)
		return format->flags & TEP_FIELD_IS_SIGNED ? FIELD_SIGNED : FIELD_UNSIGNED;
	/* Go by the C type: libtraceevent calls any byte array a string, even an IP address. */
	if (strstr(format->type, "char") && !strstr(format->type, "unsigned") &&
	    !strchr(format->type, '*'))
		return FIELD_STRING;
	if (format->elementsize > 1 && is_integer_size(format->elementsize) &&
	    !(format->flags & TEP_FIELD_IS_STRING))
		return FIELD_ARRAY;
	return FIELD_BYTES;
}

static size_t count_fields(const struct tep_format_field *format)
{
	size_t count = 0;

	for (; format; format = format->next)
		count++;
	return count;
}

static int describe_fields(struct tracepoint *tracepoint, struct tracepoint_field *fields,
			   struct tep_format_field *format, bool common)
{
	for (; format; format = format->next) {
		struct tracepoint_field *field = &fields[tracepoint->field_count];

		if (!format->name || !format->type)
			continue;
		field->name = arena__text(&tracepoint->set->arena, format->name,
					  strlen(format->name));
		if (!field->name)
			return -ENOMEM;
		field->kind = kind_of(format);
		field->common = common;
		field->format = format;
		tracepoint->field_count++;
	}
	return 0;
}

static int add_tracepoint(struct tracepoints *set, const struct tracing_format *format,
			  struct tep_event *event)
{
	size_t count = count_fields(event->format.common_fields) +
		       count_fields(event->format.fields);
	struct tracepoint_field *fields = arena__alloc(&set->arena, count * sizeof(*fields));
	struct tracepoint *tracepoint = arena__alloc(&set->arena, sizeof(*tracepoint));
	int err;

	if (!tracepoint || !fields)
		return -ENOMEM;
	*tracepoint = (struct tracepoint){
		.system = format->system,
		.name = format->name,
		.id = format->id,
		.fields = fields,
		.format = event,
		.set = set,
	};
	err = describe_fields(tracepoint, fields, event->format.common_fields, true);
	if (err)
		return err;
	err = describe_fields(tracepoint, fields, event->format.fields, false);
	if (err)
		return err;
	return hash__put(&set->by_id, format->id, 0, tracepoint);
}

static int add_formats(struct tracepoints *set)
{
	const struct tracing_data *data = set->data;
	enum format_trust *trust = arena__alloc(&set->arena, data->format_count * sizeof(*trust));
	int err = 0;

	set->tep = tep_alloc();
	if (!set->tep || !trust)
		return -ENOMEM;
	tep_set_loglevel(TEP_LOG_NONE);
	tep_set_flag(set->tep, TEP_NSEC_OUTPUT);
	tep_set_file_bigendian(set->tep, data->big_endian ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN);
	tep_set_long_size(set->tep, (int)data->long_size);
	tracepoints__try_formats(set, trust);
	for (size_t i = 0; !err && i < data->format_count; i++) {
		const struct tracing_format *format = &data->formats[i];
		struct tep_event *event;

		if (tracepoints__find(set, format->id))
			continue;
		event = tracepoints__parse(set, format, trust[i]);
		if (event)
			err = add_tracepoint(set, format, event);
	}
	return err;
}

int tracepoints__new(struct tracepoints **made, const struct tracing_data *data)
{
	struct tracepoints *set = calloc(1, sizeof(*set));
	int err;

	if (!set)
		return -ENOMEM;
	set->data = data;
	err = data->format_count ? add_formats(set) : 0;
	if (err)
		tracepoints__delete(set);
	else
		*made = set;
	return err;
}

void tracepoints__delete(struct tracepoints *set)
{
	if (!set)
		return;
	if (set->padded)
		trace_seq_destroy(&set->printed);
	free(set->padded);
	tep_free(set->tep);
	hash__free(&set->by_id);
	arena__free(&set->decoded);
	arena__free(&set->arena);
	free(set);
}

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
