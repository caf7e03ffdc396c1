// SPDX-License-Identifier: GPL-2.0-or-later
#include "data/read/catalog.h"

#include <stdio.h>

#include "abi/bts.h"
#include "base/text.h"
#include "data/read/event_name.h"

#define NOTES_MAX (1 << 20)
#define BUILD_ID_FIELD_SIZE 24
#define KERNEL_NAME "[kernel.kallsyms]"
#define GUEST_KERNEL_NAME "[guest.kernel.kallsyms]"

int catalog__charge(struct catalog *catalog, uint64_t size)
{
	if (size > SECTION_SIZE_MAX || catalog->bytes_charged + size > CATALOG_SIZE_MAX)
		return -E2BIG;
	catalog->bytes_charged += size;
	return 0;
}

int catalog__add_build_id(struct catalog *catalog, uint16_t misc, struct cursor body)
{
	struct recorded_file file = { .cpumode = misc & PERF_RECORD_MISC_CPUMODE_MASK };
	const uint8_t *id;

	file.pid = (int32_t)cursor__u32(&body);
	id = cursor__take(&body, BUILD_ID_FIELD_SIZE);
	if (!id)
		return -EBADMSG;
	file.build_id = build_id__from_bytes(id, misc & MISC_BUILD_ID_SIZE ? id[BUILD_ID_MAX] :
									     BUILD_ID_MAX);
	file.path = arena__copy(&catalog->arena, body.at,
				strnlen((const char *)body.at, body.left));
	return file.path ? vector__push(&catalog->files, file) : -ENOMEM;
}

int catalog__add_note(struct catalog *catalog, struct cursor key, struct cursor value)
{
	struct note note = { .size = value.left };

	if (catalog->notes.count == NOTES_MAX)
		return -E2BIG;
	note.key = arena__text(&catalog->arena, key.at, key.left);
	note.value = arena__copy(&catalog->arena, value.at, value.left);
	return note.key && note.value ? vector__push(&catalog->notes, note) : -ENOMEM;
}

static bool is_guest(uint16_t misc)
{
	misc &= PERF_RECORD_MISC_CPUMODE_MASK;
	return misc == PERF_RECORD_MISC_GUEST_KERNEL || misc == PERF_RECORD_MISC_GUEST_USER;
}

static int index_files(struct catalog *catalog)
{
	vector__for_each(file, &catalog->files) {
		if (hash__put(&catalog->files_by_path, hash__bytes(file->path, strlen(file->path)),
			      is_guest(file->cpumode), file))
			return -ENOMEM;
	}
	return 0;
}

const struct build_id *catalog__build_id(const struct catalog *catalog, const char *path,
					 uint16_t misc)
{
	const char *kernel = is_guest(misc) ? GUEST_KERNEL_NAME : KERNEL_NAME;
	const struct recorded_file *file;

	/* The kernel's MMAP record appends a symbol to the name: "[kernel.kallsyms]_text". */
	if (text__after(path, kernel))
		path = kernel;
	file = hash__find(&catalog->files_by_path, hash__bytes(path, strlen(path)), is_guest(misc));
	return file && !strcmp(file->path, path) ? &file->build_id : NULL;
}

int catalog__add_aux_info(struct catalog *catalog, struct cursor body)
{
	uint32_t type = cursor__u32(&body);
	uint64_t *words;
	size_t count;

	cursor__take(&body, sizeof(uint32_t));
	if (body.overrun)
		return -EBADMSG;
	count = body.left / sizeof(*words);
	words = arena__alloc(&catalog->arena, body.left);
	if (!words)
		return -ENOMEM;
	for (size_t i = 0; i < count; i++)
		words[i] = cursor__u64(&body);
	catalog->info.aux_type = type;
	catalog->info.aux_parameters = words;
	catalog->info.aux_parameter_count = count;
	return 0;
}

int catalog__add_aux_buffer(struct catalog *catalog, struct cursor body, uint64_t position,
			    uint64_t size)
{
	struct indexed_buffer entry = { .buffer = { .position = position, .size = size } };

	cursor__u64(&body); /* the size that it claims */
	entry.buffer.offset = cursor__u64(&body);
	entry.buffer.reference = cursor__u64(&body);
	entry.ring = cursor__u32(&body);
	entry.buffer.tid = (int32_t)cursor__u32(&body);
	entry.buffer.cpu = (int32_t)cursor__u32(&body);
	if (body.overrun)
		return -EBADMSG;
	catalog->info.aux_size += size;
	return size ? vector__push(&catalog->buffers, entry) : 0;
}

static int by_ring_and_position(const void *left, const void *right)
{
	const struct indexed_buffer *a = left, *b = right;

	return three_way(a->ring, b->ring) ?: three_way(a->buffer.position, b->buffer.position);
}

/* Afterwards, every gap that an AUX record tells of lies between two buffers. */
static int split_at_truncations(struct catalog *catalog)
{
	bool is_bts = catalog->info.aux_type == AUXTRACE_INTEL_BTS;
	size_t count = catalog->buffers.count;

	truncations__sort(&catalog->truncations);
	for (size_t i = 0; catalog->truncations.all.count && i < count; i++) {
		struct indexed_buffer rest = catalog->buffers.items[i], part = rest;

		for (bool first = true; rest.buffer.size; first = false) {
			int err = truncations__split(&catalog->truncations, &rest.buffer,
						     is_bts ? sizeof(struct bts_record) : 1,
						     &part.buffer);

			if (first)
				catalog->buffers.items[i] = part;
			else if (!err)
				err = vector__push(&catalog->buffers, part) ?:
					      catalog__charge(catalog, sizeof(part));
			if (err)
				return err;
		}
	}
	return 0;
}

static int make_aux_queues(struct catalog *catalog)
{
	int err = split_at_truncations(catalog);
	const struct indexed_buffer *entries = catalog->buffers.items;
	size_t count = catalog->buffers.count;
	struct aux_buffer *buffers = arena__alloc(&catalog->arena, count * sizeof(*buffers));

	if (err || !buffers)
		return err ?: -ENOMEM;
	vector__sort(&catalog->buffers, by_ring_and_position);
	for (size_t i = 0; i < count; i++) {
		buffers[i] = entries[i].buffer;
		if ((!i || entries[i].ring != entries[i - 1].ring) &&
		    vector__push(&catalog->queues, (struct aux_queue){ .buffers = &buffers[i] }))
			return -ENOMEM;
		vector__last(&catalog->queues)->count++;
	}
	vector__free(&catalog->buffers);
	return 0;
}

static const char *default_name(struct catalog *catalog, const struct hash *formats,
				const struct perf_event_attr *attr)
{
	const struct tracing_format *format = hash__find(formats, attr->config, 0);
	char plain[EVENT_NAME_SIZE], *name;
	size_t size;

	if (attr->type != PERF_TYPE_TRACEPOINT || !format) {
		event_name__from_attr(plain, attr);
		return arena__copy(&catalog->arena, plain, strlen(plain));
	}
	size = strlen(format->system) + strlen(format->name) + sizeof(":");
	name = arena__alloc(&catalog->arena, size);
	if (name)
		snprintf(name, size, "%s:%s", format->system, format->name);
	return name;
}

static int name_events(struct catalog *catalog)
{
	struct hash formats = { 0 };
	int err = 0;

	vector__for_each(format, &catalog->formats) {
		err = hash__put(&formats, format->id, 0, format);
		if (err)
			break;
	}
	for (size_t i = 0; !err && i < catalog->events.all.count; i++) {
		struct event *event = catalog->events.all.items[i];

		if (!event->name && i < catalog->described_names.count)
			event->name = catalog->described_names.items[i];
		if (!event->name || !event->name[0])
			event->name = default_name(catalog, &formats, &event->attr);
		if (!event->name)
			err = -ENOMEM;
	}
	hash__free(&formats);
	return err;
}

int catalog__finish(struct catalog *catalog)
{
	struct recording_info *info = &catalog->info;
	int err = name_events(catalog);

	if (err)
		return err;
	err = index_files(catalog);
	if (err)
		return err;
	err = make_aux_queues(catalog);
	if (err)
		return err;

	info->events = (const struct event *const *)catalog->events.all.items;
	info->event_count = catalog->events.all.count;
	info->files = catalog->files.items;
	info->file_count = catalog->files.count;
	info->notes = catalog->notes.items;
	info->note_count = catalog->notes.count;
	info->tracing.formats = catalog->formats.items;
	info->tracing.format_count = catalog->formats.count;
	info->aux_queues = catalog->queues.items;
	info->aux_queue_count = catalog->queues.count;
	if (info->aux_queue_count) {
		change_times__finish(&catalog->changes);
		info->change_times = catalog->changes.times.items;
		info->change_count = catalog->changes.times.count;
	} else {
		change_times__free(&catalog->changes);
	}
	return 0;
}

void catalog__free(struct catalog *catalog)
{
	events__free(&catalog->events);
	vector__free(&catalog->described_names);
	vector__free(&catalog->files);
	hash__free(&catalog->files_by_path);
	vector__free(&catalog->notes);
	vector__free(&catalog->formats);
	vector__free(&catalog->buffers);
	vector__free(&catalog->queues);
	change_times__free(&catalog->changes);
	truncations__free(&catalog->truncations);
	arena__free(&catalog->arena);
}
