// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * libtraceevent prints a sample as its format says, and checks no length or
 * index in it. So we give it a copy that is padded with zeros, and only if every
 * length stays inside the padding. Other samples are printed field by field.
 */
#include "decode/tracepoint/tracepoint_print.h"

#include <errno.h>
#include <inttypes.h>

#include "decode/tracepoint/tracepoint.h"

#define LENGTH_MAX UINT16_MAX
/* The largest offset, and from there the longest array of the widest items. */
#define PADDED_SIZE (LENGTH_MAX * (1 + sizeof(uint64_t)) + 64)

static char *resolve(void *context, unsigned long long *address, char **module)
{
	struct tracepoints *set = context;
	uint64_t start = 0;
	const char *name = set->find_symbol(set->symbol_context, *address, &start);

	*module = NULL;
	*address = start;
	return (char *)name;
}

int tracepoints__name_symbols(struct tracepoints *set, kernel_symbol_fn find, void *context)
{
	set->find_symbol = find;
	set->symbol_context = context;
	return set->tep && tep_set_function_resolver(set->tep, resolve, set) ? -ENOMEM : 0;
}

/* Lines like: 0xffffffff82000000 : "text" */
static void register_kernel_strings(struct tracepoints *set)
{
	char *lines = strdup(set->data->printk_formats ?: ""), *rest = lines, *line;

	while ((line = strsep(&rest, "\n"))) {
		const char *text = strstr(line, " : \"");

		/* The library looks at the last three characters, however few there are. */
		if (text && strlen(text) >= strlen(" : \"ab\""))
			tep_register_print_string(set->tep, text + strlen(" : "),
						  strtoull(line, NULL, 16));
	}
	free(lines);
}

static bool start_printing(struct tracepoints *set)
{
	if (!set->padded) {
		set->padded = calloc(1, PADDED_SIZE);
		if (!set->padded)
			return false;
		trace_seq_init(&set->printed);
		register_kernel_strings(set);
	}
	trace_seq_reset(&set->printed);
	return true;
}

static bool is_small_field(struct tep_format_field *field, const void *raw)
{
	unsigned long long value;

	return !field || tep_read_number_field(field, raw, &value) || value <= LENGTH_MAX;
}

static bool is_safe(struct tep_event *event, const struct tep_print_arg *arg, const void *raw,
		    bool is_length)
{
	switch (arg ? arg->type : TEP_PRINT_NULL) {
	case TEP_PRINT_FIELD:
		return !is_length ||
		       is_small_field(tep_find_any_field(event, arg->field.name), raw);
	case TEP_PRINT_TYPE:
		return is_safe(event, arg->typecast.item, raw, is_length);
	case TEP_PRINT_HEX:
	case TEP_PRINT_HEX_STR:
		return is_safe(event, arg->hex.size, raw, true);
	case TEP_PRINT_INT_ARRAY:
		return is_safe(event, arg->int_array.count, raw, true);
	case TEP_PRINT_OP:
		return is_safe(event, arg->op.left, raw, is_length) &&
		       is_safe(event, arg->op.right, raw, is_length || arg->op.op[0] == '[');
	default:
		return true;
	}
}

static bool library_can_print(const struct tracepoint *tracepoint, struct tep_record *record)
{
	struct tep_event *event = tracepoint->format;
	size_t size;

	/* The formats of ftrace's printk events come from the sample. */
	if (event->flags & (TEP_EVENT_FL_PRINTRAW | TEP_EVENT_FL_ISBPRINT))
		return false;
	for (size_t i = 0; i < tracepoint->field_count; i++)
		if (!tracepoint_field__bytes(&tracepoint->fields[i], record->data, record->size,
					     &size))
			return false;
	for (const struct tep_print_arg *arg = event->print_fmt.args; arg; arg = arg->next)
		if (!is_safe(event, arg, record->data, false))
			return false;
	return tep_find_event_by_record(event->tep, record) == event;
}

static void print_value(struct trace_seq *out, enum field_kind kind, const struct value *value)
{
	if (value->type == VALUE_INTEGER)
		trace_seq_printf(out, kind == FIELD_SIGNED ? "%" PRId64 : "%" PRIu64,
				 value->integer);
	else if (value->type == VALUE_TEXT)
		trace_seq_puts(out, value->text);
	for (size_t i = 0; value->type == VALUE_BLOB && i < value->blob.size; i++)
		trace_seq_printf(out, "%02x", ((const uint8_t *)value->blob.bytes)[i]);
}

static int print_fields(const struct tracepoint *tracepoint, const void *raw, size_t size)
{
	struct tracepoints *set = tracepoint->set;
	struct arena callers_values = set->decoded;
	const struct value *values;
	int err;

	set->decoded = (struct arena){ 0 };
	err = tracepoint__decode(tracepoint, raw, size, &values);
	for (size_t i = 0; !err && i < tracepoint->field_count; i++) {
		const struct tracepoint_field *field = &tracepoint->fields[i];

		if (field->common)
			continue;
		trace_seq_printf(&set->printed, "%s%s=", set->printed.len ? " " : "", field->name);
		print_value(&set->printed, field->kind, &values[i]);
	}
	arena__free(&set->decoded);
	set->decoded = callers_values;
	return err;
}

const char *tracepoint__print(const struct tracepoint *tracepoint, const void *raw, size_t size)
{
	struct tracepoints *set = tracepoint->set;
	struct tep_record record = { .size = raw ? (int)min(size, LENGTH_MAX) : 0 };
	int err = 0;

	if (!start_printing(set))
		return NULL;
	record.data = memcpy(set->padded, raw ?: "", record.size);
	if (library_can_print(tracepoint, &record))
		tep_print_event(set->tep, &set->printed, &record, "%s", TEP_PRINT_INFO);
	else
		err = print_fields(tracepoint, raw, size);
	memset(set->padded, 0, record.size);
	trace_seq_terminate(&set->printed);
	return err || set->printed.state != TRACE_SEQ__GOOD ? NULL : set->printed.buffer;
}

void tracepoints__print_blank(struct tracepoints *set, const struct tep_event *event)
{
	struct tep_record record = { .size = LENGTH_MAX };
	uint16_t type = set->data->big_endian ? __builtin_bswap16(event->id) : event->id;

	if (event->flags & TEP_EVENT_FL_ISBPRINT || !start_printing(set))
		return;
	record.data = memcpy(set->padded, &type, sizeof(type));
	tep_print_event(set->tep, &set->printed, &record, "%s", TEP_PRINT_INFO);
}
