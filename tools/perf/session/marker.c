// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Markers come from three places:
 *
 *  - the software engine, whose event carries a struct engine_marker;
 *  - the uprobes of record/hardware/kernel_markers.c, whose samples read a group;
 *  - the tracepoint of a kernel with CONFIG_PERF_MARKER, whose fields hold the counts.
 *
 * A counter has a separate value and id on each CPU, and a sample reads only one
 * CPU's. So a thread's count is the sum of the newest value under each id.
 */
#include "session/marker.h"

#include <errno.h>

#include "base/cursor.h"
#include "base/text.h"
#include "data/read/event_name.h"
#include "decode/tracepoint/tracepoint.h"

#define KERNEL_MARKER_EVENT "perf:perf_marker"

enum marker_source { FROM_NOWHERE, FROM_ENGINE, FROM_PROBE, FROM_SWITCH, FROM_KERNEL };

/* In perf's name for a tracepoint, terms or modifiers may follow. */
static bool is_named(const char *name, const char *wanted)
{
	const char *rest = text__after(name, wanted);

	return rest && strchr("/:", *rest);
}

static enum marker_source source_of(const struct event *event)
{
	const char *pid = text__after(event->name, MARKER_PROBE_GROUP);

	if (!strcmp(event->name, MARKER_EVENT_NAME))
		return FROM_ENGINE;
	if (!strcmp(event->name, MARKER_SWITCH_EVENT))
		return FROM_SWITCH;
	if (pid && is_named(pid + strspn(pid, "0123456789"), ":" MARKER_PROBE_EVENT))
		return FROM_PROBE;
	return is_named(event->name, KERNEL_MARKER_EVENT) ? FROM_KERNEL : FROM_NOWHERE;
}

bool marker_reader__wants(const struct event *event)
{
	return source_of(event) != FROM_NOWHERE;
}

bool marker_reader__is_bookkeeping(const struct sample *sample)
{
	const struct sample_fields *fields = sample->fields;
	const struct event *leader = fields->counter_count ? fields->counters[0].event : NULL;

	return marker_reader__wants(leader ?: sample->event);
}

/* A sample is a marker if this is called for it. */
static int set_text(struct marker_reader *reader, const char *bytes, size_t size)
{
	free(reader->text);
	reader->text = text__from_bytes(bytes, size);
	reader->marker.text = reader->text;
	return reader->text ? 0 : -ENOMEM;
}

static int add_counter(struct marker_reader *reader, const char *name, uint64_t value)
{
	if (!name)
		return -ENOMEM;
	return vector__push(&reader->counters, (struct named_value){ name, value__integer(value) });
}

static int read_engine_marker(struct marker_reader *reader, const struct sample *sample)
{
	struct cursor raw = cursor__over(sample->fields->raw, sample->fields->raw_size);
	uint64_t instructions = cursor__u64(&raw), branches = cursor__u64(&raw);
	uint8_t size = cursor__u8(&raw);
	const char *text = cursor__take(&raw, size);
	int err;

	if (raw.overrun)
		return 0;
	err = set_text(reader, text, size);
	if (err)
		return err;
	err = add_counter(reader, "instructions", instructions);
	if (err)
		return err;
	return add_counter(reader, "branches", branches);
}

/* The bytes of a tracepoint's field; overrun if the sample does not hold it. */
static struct cursor field_bytes(const struct sample *sample, const char *name)
{
	const struct tracepoint_field *field = sample->tracepoint ?
						       tracepoint__field(sample->tracepoint, name) :
						       NULL;
	const void *bytes = NULL;
	size_t size = 0;

	if (field)
		bytes = tracepoint_field__bytes(field, sample->fields->raw,
						sample->fields->raw_size, &size);
	return bytes ? cursor__over(bytes, size) :
		       (struct cursor){ (const uint8_t *)"", .overrun = true };
}

/* A uprobe sees the text as the program gave it; the kernel's own marker has trimmed it already. */
static int read_text_field(struct marker_reader *reader, const struct sample *sample, bool trim)
{
	struct cursor field = field_bytes(sample, "text");
	const char *text = (const char *)field.at;
	size_t size = strnlen(text, min(field.left, MARKER_TEXT_MAX));

	return set_text(reader, text, size - (trim && size && text[size - 1] == '\n'));
}

static uint64_t *find_count(struct marker_reader *reader, struct hash *counts,
			    const struct thread *thread, uint64_t key)
{
	return hash__find_or_add(counts, (uintptr_t)thread, key, &reader->arena, sizeof(uint64_t));
}

static const char *keep_name(struct marker_reader *reader, uint64_t first, uint64_t second,
			     const char *name)
{
	char *copy = arena__copy(&reader->arena, name, strlen(name));

	return copy && !hash__put(&reader->names, first, second, copy) ? copy : NULL;
}

/* The name that the user gave, without the "inherit" term that the recorder added. */
static const char *member_name(struct marker_reader *reader, const struct event *event)
{
	const char *known = hash__find(&reader->names, UINT64_MAX, event->index);
	const char *term = strstr(event->name, "inherit/"), *modifiers;
	const char *separator = "";
	char name[512];

	if (known)
		return known;
	if (!term || term == event->name || !strchr("/,", term[-1]))
		return event->name;
	modifiers = term + strlen("inherit/");
	if (term[-1] == ',')
		separator = "/";
	else if (*modifiers)
		separator = ":";
	snprintf(name, sizeof(name), "%.*s%s%s", (int)(term - 1 - event->name), event->name,
		 separator, modifiers);
	return keep_name(reader, UINT64_MAX, event->index, name);
}

static int read_group(struct marker_reader *reader, const struct sample *sample)
{
	for (size_t i = 0; i < sample->fields->counter_count; i++) {
		const struct counter_value *member = &sample->fields->counters[i];
		uint64_t *part, *total;

		if (!member->event || marker_reader__wants(member->event))
			continue;
		part = find_count(reader, &reader->by_id, sample->thread, member->id);
		total = find_count(reader, &reader->totals, sample->thread, member->event->index);
		if (!part || !total)
			return -ENOMEM;
		*total += member->value - *part;
		*part = member->value;
		if (add_counter(reader, member_name(reader, member->event), *total))
			return -ENOMEM;
	}
	return 0;
}

static const char *counter_name(struct marker_reader *reader, uint32_t type, uint64_t config)
{
	const char *known = hash__find(&reader->names, type, config);
	struct perf_event_attr attr = { .type = type, .config = config, .exclude_guest = 1 };
	char name[EVENT_NAME_SIZE];

	if (known)
		return known;
	event_name__from_attr(name, &attr);
	return keep_name(reader, type, config, name);
}

static int read_counter_fields(struct marker_reader *reader, const struct sample *sample)
{
	struct cursor types = field_bytes(sample, "types");
	struct cursor configs = field_bytes(sample, "configs");
	struct cursor values = field_bytes(sample, "values");

	for (;;) {
		uint32_t type = cursor__u32(&types);
		uint64_t config = cursor__u64(&configs), value = cursor__u64(&values);

		if (types.overrun || configs.overrun || values.overrun)
			return 0;
		if (add_counter(reader, counter_name(reader, type, config), value))
			return -ENOMEM;
	}
}

static int read_marker(struct marker_reader *reader, const struct sample *sample)
{
	switch (source_of(sample->event)) {
	case FROM_ENGINE:
		return read_engine_marker(reader, sample);
	case FROM_PROBE:
		/* After lost samples, a context switch's reading may come under the probe's id. */
		if (field_bytes(sample, "text").overrun)
			return read_group(reader, sample);
		return read_text_field(reader, sample, true) ?: read_group(reader, sample);
	case FROM_SWITCH:
		return read_group(reader, sample);
	case FROM_KERNEL:
		return read_text_field(reader, sample, false) ?:
								read_counter_fields(reader, sample);
	default:
		return 0;
	}
}

int marker_reader__read(struct marker_reader *reader, const struct sample *sample,
			const struct marker **marker)
{
	int err;

	reader->marker.text = NULL;
	reader->counters.count = 0;
	err = read_marker(reader, sample);
	reader->marker.counters = reader->counters.items;
	reader->marker.counter_count = reader->counters.count;
	*marker = reader->marker.text ? &reader->marker : NULL;
	return err;
}

void marker_reader__free(struct marker_reader *reader)
{
	free(reader->text);
	vector__free(&reader->counters);
	hash__free(&reader->by_id);
	hash__free(&reader->totals);
	hash__free(&reader->names);
	arena__free(&reader->arena);
}
