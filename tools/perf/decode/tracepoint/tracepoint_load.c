// SPDX-License-Identifier: GPL-2.0-or-later
/* Makes a set of tracepoints from the formats in a recording. */
#include <errno.h>
#include <string.h>

#include "decode/tracepoint/tracepoint.h"
#include "decode/tracepoint/tracepoint_format.h"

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
