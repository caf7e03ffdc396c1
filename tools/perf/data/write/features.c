// SPDX-License-Identifier: GPL-2.0-or-later
/* The sections that follow the records. A table of their places comes first, in order of number. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "abi/notes.h"
#include "base/cursor.h"
#include "base/install.h"
#include "data/write/writer_internal.h"

int writer__file(struct writer *writer, const struct recorded_file *file)
{
	const struct build_id *id = &file->build_id;
	struct byte_buffer *out = &writer->build_ids;
	size_t path_size = strlen(file->path) + 1, start;
	uint64_t path_hash = hash__bytes(file->path, path_size);
	uint64_t id_hash = hash__bytes(id->bytes, id->size);

	if (hash__find(&writer->known_files, path_hash, id_hash))
		return writer->failure;
	writer__fail(writer, hash__put(&writer->known_files, path_hash, id_hash, writer));
	start = byte_buffer__begin_record(out, 0, file->cpumode | MISC_BUILD_ID_SIZE);
	byte_buffer__u32(out, file->pid);
	byte_buffer__put(out, id->bytes, id->size);
	byte_buffer__put_zeros(out, BUILD_ID_MAX - id->size);
	byte_buffer__u32(out, id->size);
	byte_buffer__put(out, file->path, path_size);
	return writer__fail(writer, byte_buffer__end_record(out, start));
}

static void put_counted(struct byte_buffer *out, const void *bytes, size_t size)
{
	byte_buffer__u32(out, size);
	byte_buffer__put(out, bytes, size);
}

void byte_buffer__note(struct byte_buffer *buffer, const struct note *note)
{
	put_counted(buffer, note->key, strlen(note->key));
	put_counted(buffer, note->value, note->size);
}

static struct byte_buffer *find_note(struct writer *writer, const char *key)
{
	vector__for_each(note, &writer->notes) {
		struct cursor cursor = cursor__over(note->bytes.items, note->bytes.count);
		uint32_t size = cursor__u32(&cursor);
		const char *known = cursor__take(&cursor, size);

		if (known && size == strlen(key) && !memcmp(known, key, size))
			return note;
	}
	if (vector__push(&writer->notes, (struct byte_buffer){ 0 }))
		return NULL;
	return vector__last(&writer->notes);
}

int writer__note(struct writer *writer, const char *key, const void *value, size_t size)
{
	struct byte_buffer *note = find_note(writer, key);

	if (!note || size > UINT32_MAX)
		return writer__fail(writer, note ? -E2BIG : -ENOMEM);
	note->bytes.count = 0;
	byte_buffer__note(note, &(struct note){ key, value, size });
	return writer__fail(writer, note->failed ? -ENOMEM : 0);
}

int writer__note_number(struct writer *writer, const char *key, uint64_t number)
{
	char text[24];

	return writer__note(writer, key, text, snprintf(text, sizeof(text), "%" PRIu64, number));
}

static void put_string(struct byte_buffer *out, const char *text)
{
	put_counted(out, text, strlen(text) + 1);
}

static void put_collected(struct byte_buffer *out, const struct byte_buffer *collected)
{
	out->failed |= collected->failed;
	byte_buffer__put(out, collected->bytes.items, collected->bytes.count);
}

static void put_cpu_description(struct byte_buffer *out)
{
	FILE *cpuinfo = fopen("/proc/cpuinfo", "re");
	char line[256], model[256];

	if (!cpuinfo)
		return;
	while (fgets(line, sizeof(line), cpuinfo))
		if (sscanf(line, "model name : %255[^\n]", model) == 1) {
			put_string(out, model);
			break;
		}
	fclose(cpuinfo);
}

static void put_host_feature(struct byte_buffer *out, int feature, const struct utsname *host)
{
	switch (feature) {
	case FEATURE_HOSTNAME:
		put_string(out, host->nodename);
		break;
	case FEATURE_OS_RELEASE:
		put_string(out, host->release);
		break;
	case FEATURE_ARCH:
		put_string(out, host->machine);
		break;
	case FEATURE_CPU_COUNTS:
		byte_buffer__u32(out, sysconf(_SC_NPROCESSORS_CONF));
		byte_buffer__u32(out, sysconf(_SC_NPROCESSORS_ONLN));
		break;
	case FEATURE_CPU_DESCRIPTION:
		put_cpu_description(out);
		break;
	}
}

static void put_command_line(struct byte_buffer *out, const char *const *words)
{
	size_t count = 0;

	while (words[count])
		count++;
	byte_buffer__u32(out, count);
	for (size_t i = 0; i < count; i++)
		put_string(out, words[i]);
}

static void put_event_descriptions(struct byte_buffer *out, const struct writer_layout *layout)
{
	byte_buffer__u32(out, layout->event_count);
	byte_buffer__u32(out, sizeof(struct perf_event_attr));
	for (size_t i = 0; i < layout->event_count; i++) {
		const struct event *event = &layout->events[i];
		struct perf_event_attr attr = writer__event_attr(event);

		byte_buffer__put(out, &attr, sizeof(attr));
		byte_buffer__u32(out, 1);
		put_string(out, event->name);
		byte_buffer__u64(out, writer__event_id(event));
	}
}

/* Puts nothing for a feature that this file lacks. */
static void put_feature(struct byte_buffer *out, int feature, const struct writer *writer)
{
	switch (feature) {
	case FEATURE_BUILD_ID:
		put_collected(out, &writer->build_ids);
		break;
	case FEATURE_VERSION:
		put_string(out, "perf-db " PERF_DB_VERSION);
		break;
	case FEATURE_COMMAND_LINE:
		if (writer->layout.command_line)
			put_command_line(out, writer->layout.command_line);
		break;
	case FEATURE_EVENT_DESCRIPTIONS:
		put_event_descriptions(out, &writer->layout);
		break;
	case FEATURE_AUX_INDEX:
		if (writer->layout.aux_type)
			byte_buffer__u64(out, writer->aux_index.bytes.count /
						      sizeof(struct file_section));
		put_collected(out, &writer->aux_index);
		break;
	case FEATURE_PERF_DB_NOTES:
		if (writer->notes.count)
			byte_buffer__u32(out, writer->notes.count);
		vector__for_each(note, &writer->notes)
			put_collected(out, note);
		break;
	}
}

void writer__put_features(struct writer *writer)
{
	struct file_section table[FEATURE_BITS];
	struct byte_buffer bodies = { 0 };
	struct utsname host;
	bool describe_host = !writer->layout.foreign && !uname(&host);
	size_t count = 0;

	for (int feature = 0; feature < (int)ARRAY_SIZE(table); feature++) {
		size_t start = bodies.bytes.count;

		put_feature(&bodies, feature, writer);
		if (describe_host)
			put_host_feature(&bodies, feature, &host);
		if (bodies.bytes.count == start)
			continue;
		writer->features[feature / 64] |= 1ULL << feature % 64;
		table[count++] = (struct file_section){ start, bodies.bytes.count - start };
	}
	for (size_t i = 0; i < count; i++)
		table[i].offset += writer->data.offset + writer->data.size + count * sizeof(*table);
	byte_buffer__put(&writer->pending, table, count * sizeof(*table));
	put_collected(&writer->pending, &bodies);
	vector__free(&bodies.bytes);
}
