// SPDX-License-Identifier: GPL-2.0-or-later
#include "data/read/features.h"

#include "abi/notes.h"
#include "data/read/simpleperf_symbols.h"
#include "data/read/tracing_data.h"

static struct cursor take_sized(struct cursor *bytes)
{
	return cursor__split(bytes, cursor__u32(bytes));
}

/* A string is a u32 size and that many bytes, padded with NULs. */
static struct cursor take_string(struct cursor *bytes)
{
	struct cursor string = take_sized(bytes);

	if (string.left)
		string.left = strnlen((const char *)string.at, string.left);
	return string;
}

static int read_text(struct catalog *catalog, struct cursor *bytes, const char **text)
{
	struct cursor string = take_string(bytes);

	if (string.overrun)
		return -EBADMSG;
	*text = arena__text(&catalog->arena, string.at, string.left);
	return *text ? 0 : -ENOMEM;
}

static int read_command_line(struct catalog *catalog, struct cursor *bytes)
{
	uint32_t count = cursor__u32(bytes);
	char *line = malloc(bytes->left + 1), *end = line;

	if (!line)
		return -ENOMEM;
	for (uint32_t i = 0; i < count; i++) {
		struct cursor word = take_string(bytes);

		if (word.overrun)
			break;
		if (i)
			*end++ = ' ';
		end = mempcpy(end, word.at, word.left);
	}
	catalog->info.command_line = arena__text(&catalog->arena, line, end - line);
	free(line);
	return catalog->info.command_line ? 0 : -ENOMEM;
}

static int read_event_names(struct catalog *catalog, struct cursor *bytes)
{
	uint32_t count = cursor__u32(bytes), attr_size = cursor__u32(bytes);
	int err = count > EVENTS_MAX ? -EBADMSG : 0;

	catalog->described_names.count = 0;
	for (uint32_t i = 0; !err && i < count; i++) {
		const char *name = NULL;
		uint32_t id_count;

		cursor__take(bytes, attr_size);
		id_count = cursor__u32(bytes);
		err = read_text(catalog, bytes, &name);
		if (!err)
			err = vector__push(&catalog->described_names, name);
		cursor__take_array(bytes, id_count, sizeof(uint64_t));
	}
	return err;
}

static int read_build_ids(struct catalog *catalog, struct cursor *bytes)
{
	int err = 0;

	while (!err && bytes->left) {
		struct perf_event_header header = record_header__read(bytes);

		if (header.size < RECORD_HEADER_SIZE)
			return -EBADMSG;
		err = catalog__add_build_id(catalog, header.misc,
					    cursor__split(bytes, header.size - RECORD_HEADER_SIZE));
	}
	return err;
}

static int read_notes(struct catalog *catalog, struct cursor *bytes)
{
	int err = 0;

	for (uint32_t left = cursor__u32(bytes); !err && left; left--) {
		struct cursor key = take_string(bytes), value = take_sized(bytes);

		err = value.overrun ? -EBADMSG : catalog__add_note(catalog, key, value);
	}
	return err;
}

static int read_simpleperf_files(struct catalog *catalog, struct cursor *bytes)
{
	return catalog__add_simpleperf_symbols(catalog, FEATURE_SIMPLEPERF_FILES, *bytes);
}

static int read_simpleperf_files2(struct catalog *catalog, struct cursor *bytes)
{
	return catalog__add_simpleperf_symbols(catalog, FEATURE_SIMPLEPERF_FILES2, *bytes);
}

static int read_tracing_data(struct catalog *catalog, struct cursor *bytes)
{
	return catalog__add_tracing_data(catalog, *bytes);
}

static int read_directory_format(struct catalog *catalog, struct cursor *bytes)
{
	catalog->is_directory = cursor__u64(bytes) != 0;
	return 0;
}

#define TEXT(field)                                                   \
	{                                                             \
		.text_offset = offsetof(struct recording_info, field) \
	}

/* A feature that is wanted has exactly one of these fields set. */
static const struct feature_reader {
	int (*read)(struct catalog *catalog, struct cursor *bytes);
	size_t text_offset; /* for a section that is one string: its field in recording_info */
} readers[FEATURE_BITS] = {
	[FEATURE_TRACING_DATA] = { .read = read_tracing_data },
	[FEATURE_BUILD_ID] = { .read = read_build_ids },
	[FEATURE_HOSTNAME] = TEXT(hostname),
	[FEATURE_OS_RELEASE] = TEXT(os_release),
	[FEATURE_VERSION] = TEXT(perf_version),
	[FEATURE_ARCH] = TEXT(arch),
	[FEATURE_CPU_DESCRIPTION] = TEXT(cpu_description),
	[FEATURE_CPUID] = TEXT(cpuid),
	[FEATURE_COMMAND_LINE] = { .read = read_command_line },
	[FEATURE_EVENT_DESCRIPTIONS] = { .read = read_event_names },
	[FEATURE_DIRECTORY] = { .read = read_directory_format },
	[FEATURE_SIMPLEPERF_FILES] = { .read = read_simpleperf_files },
	[FEATURE_SIMPLEPERF_FILES2] = { .read = read_simpleperf_files2 },
	[FEATURE_PERF_DB_NOTES] = { .read = read_notes },
};

static bool is_parsed(uint64_t feature)
{
	return feature < FEATURE_BITS && (readers[feature].read || readers[feature].text_offset);
}

/* Whether the section is kept as it is, for "script --header". Large ones are not shown. */
static bool is_kept(uint64_t feature)
{
	return feature < DESCRIBED_FEATURES && feature != FEATURE_TRACING_DATA &&
	       feature != FEATURE_BUILD_ID && feature != FEATURE_AUX_INDEX &&
	       feature != FEATURE_BPF_PROGRAMS && feature != FEATURE_BPF_TYPES;
}

bool catalog__wants_feature(uint64_t feature)
{
	return is_parsed(feature) || is_kept(feature);
}

static int keep_section(struct catalog *catalog, uint64_t feature, struct cursor bytes)
{
	struct header_facts *header = &catalog->info.header;
	struct feature_bytes *section = &header->sections[feature];

	header->features |= 1U << feature;
	if (section->bytes)
		return 0;
	section->bytes = arena__copy(&catalog->arena, bytes.at, bytes.left);
	section->size = section->bytes ? bytes.left : 0;
	return section->bytes ? 0 : -ENOMEM;
}

int catalog__add_feature(struct catalog *catalog, uint64_t feature, struct cursor bytes)
{
	const struct feature_reader *reader;
	int err;

	if (is_kept(feature) && keep_section(catalog, feature, bytes))
		return -ENOMEM;
	/* perf leaves a section empty when it has nothing to say. */
	if (!is_parsed(feature) || !bytes.left)
		return 0;
	reader = &readers[feature];
	if (reader->read)
		err = reader->read(catalog, &bytes);
	else
		err = read_text(catalog, &bytes,
				(const char **)((char *)&catalog->info + reader->text_offset));
	if (err)
		return err;
	return bytes.overrun ? -EBADMSG : 0;
}
