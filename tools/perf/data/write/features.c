// SPDX-License-Identifier: GPL-2.0-or-later
#include "data/write/features.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "abi/notes.h"
#include "base/cursor.h"
#include "base/install.h"

int feature_set__add_file(struct feature_set *set, const struct recorded_file *file)
{
	const struct build_id *id = &file->build_id;
	struct byte_buffer *out = &set->build_ids;
	size_t path_size = strlen(file->path) + 1, start;
	uint64_t path_hash = hash__bytes(file->path, path_size);
	uint64_t id_hash = hash__bytes(id->bytes, id->size);

	if (hash__find(&set->known_files, path_hash, id_hash))
		return 0;
	if (hash__put(&set->known_files, path_hash, id_hash, set))
		return -ENOMEM;
	start = byte_buffer__begin_record(out, 0, file->cpumode | MISC_BUILD_ID_SIZE);
	byte_buffer__u32(out, file->pid);
	byte_buffer__put(out, id->bytes, id->size);
	byte_buffer__put_zeros(out, BUILD_ID_MAX - id->size);
	byte_buffer__u32(out, id->size);
	byte_buffer__put(out, file->path, path_size);
	return byte_buffer__end_record(out, start);
}

static void put_counted(struct byte_buffer *out, const void *bytes, size_t size)
{
	byte_buffer__u32(out, size);
	byte_buffer__put(out, bytes, size);
}

void note__encode(const struct note *note, struct byte_buffer *out)
{
	put_counted(out, note->key, strlen(note->key));
	put_counted(out, note->value, note->size);
}

static struct byte_buffer *find_or_add_note(struct feature_set *set, const char *key)
{
	vector__for_each(note, &set->notes) {
		struct cursor cursor = cursor__over(note->bytes.items, note->bytes.count);
		uint32_t size = cursor__u32(&cursor);
		const char *known = cursor__take(&cursor, size);

		if (known && size == strlen(key) && !memcmp(known, key, size))
			return note;
	}
	if (vector__push(&set->notes, (struct byte_buffer){ 0 }))
		return NULL;
	return vector__last(&set->notes);
}

int feature_set__add_note(struct feature_set *set, const struct note *note)
{
	struct byte_buffer *encoded = find_or_add_note(set, note->key);

	if (!encoded)
		return -ENOMEM;
	if (note->size > UINT32_MAX)
		return -E2BIG;
	encoded->bytes.count = 0;
	note__encode(note, encoded);
	return encoded->failed ? -ENOMEM : 0;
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
		struct perf_event_attr attr = layout__event_attr(event);

		byte_buffer__put(out, &attr, sizeof(attr));
		byte_buffer__u32(out, 1);
		put_string(out, event->name);
		byte_buffer__u64(out, layout__event_id(event));
	}
}

/* Puts nothing for a feature that this file lacks. */
static void put_feature(struct byte_buffer *out, int feature, const struct feature_set *set,
			const struct writer_layout *layout)
{
	switch (feature) {
	case FEATURE_BUILD_ID:
		put_collected(out, &set->build_ids);
		break;
	case FEATURE_VERSION:
		put_string(out, "perf-db " PERF_DB_VERSION);
		break;
	case FEATURE_COMMAND_LINE:
		if (layout->command_line)
			put_command_line(out, layout->command_line);
		break;
	case FEATURE_EVENT_DESCRIPTIONS:
		put_event_descriptions(out, layout);
		break;
	case FEATURE_AUX_INDEX:
		if (layout->aux_type)
			byte_buffer__u64(out,
					 set->aux_index.bytes.count / sizeof(struct file_section));
		put_collected(out, &set->aux_index);
		break;
	case FEATURE_PERF_DB_NOTES:
		if (set->notes.count)
			byte_buffer__u32(out, set->notes.count);
		vector__for_each(note, &set->notes)
			put_collected(out, note);
		break;
	}
}

void feature_set__encode(const struct feature_set *set, const struct writer_layout *layout,
			 struct file_header *header, struct byte_buffer *out)
{
	struct file_section table[FEATURE_BITS];
	struct byte_buffer bodies = { 0 };
	struct utsname host;
	bool describe_host = !layout->foreign && !uname(&host);
	size_t count = 0;

	for (int feature = 0; feature < (int)ARRAY_SIZE(table); feature++) {
		size_t start = bodies.bytes.count;

		put_feature(&bodies, feature, set, layout);
		if (describe_host)
			put_host_feature(&bodies, feature, &host);
		if (bodies.bytes.count == start)
			continue;
		header->features[feature / 64] |= 1ULL << feature % 64;
		table[count++] = (struct file_section){ start, bodies.bytes.count - start };
	}
	for (size_t i = 0; i < count; i++)
		table[i].offset += header->data.offset + header->data.size + count * sizeof(*table);
	byte_buffer__put(out, table, count * sizeof(*table));
	put_collected(out, &bodies);
	vector__free(&bodies.bytes);
}

void feature_set__free(struct feature_set *set)
{
	vector__free(&set->build_ids.bytes);
	hash__free(&set->known_files);
	vector__free(&set->aux_index.bytes);
	vector__for_each(note, &set->notes)
		vector__free(&note->bytes);
	vector__free(&set->notes);
}
