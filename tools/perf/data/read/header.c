// SPDX-License-Identifier: GPL-2.0-or-later
#include "data/read/header.h"

#include <inttypes.h>

#include "data/read/features.h"

#define HEADER_SIZE_WITHOUT_FEATURES 72
#define SECTION_ENTRY_SIZE 16
#define ATTR_SIZE_MAX 4096

/* A file's header, in this machine's byte order. Nothing in it is trusted. */
struct header {
	struct source *source;
	struct catalog *catalog;
	uint64_t origin, file_size; /* of the recording, which may lie inside a core file */
	bool swapped; /* the file is big-endian */
	uint64_t size; /* of the header; in a pipe, PIPE_HEADER_SIZE and the fields below are 0 */
	uint64_t attr_entry_size;
	struct file_section attrs, data;
	uint64_t features[FEATURE_WORDS];
};

static struct file_section take_section(struct cursor *bytes)
{
	struct file_section section;

	section.offset = cursor__u64(bytes);
	section.size = cursor__u64(bytes);
	return section;
}

static bool is_in_file(const struct header *header, struct file_section section)
{
	return section.offset <= header->file_size &&
	       section.size <= header->file_size - section.offset;
}

/* Reads @section into *@memory, which the caller frees even after a failure. */
static int load(const struct header *header, struct file_section section, void **memory,
		struct cursor *bytes)
{
	int err;

	*memory = NULL;
	if (section.size && !is_in_file(header, section))
		return -EBADMSG;
	err = catalog__charge(header->catalog, section.size);
	if (err)
		return err;
	*memory = malloc(section.size + 1);
	if (!*memory)
		return -ENOMEM;
	*bytes = (struct cursor){ *memory, section.size, header->swapped, false };
	return source__read(header->source, header->origin + section.offset, *memory, section.size);
}

/*
 * The bits are an array of the recorder's longs, so a 32-bit big-endian recorder has the halves
 * of each word exchanged. perf always sets FEATURE_HOSTNAME, which shows whether they are.
 */
static void take_feature_bits(struct header *header, struct cursor *bytes)
{
	bool is_32_bit;

	for (size_t i = 0; i < ARRAY_SIZE(header->features); i++)
		header->features[i] = cursor__u64(bytes);
	is_32_bit = header->swapped && !(header->features[0] & 1 << FEATURE_HOSTNAME) &&
		    header->features[0] >> 32 & 1 << FEATURE_HOSTNAME;
	for (size_t i = 0; is_32_bit && i < ARRAY_SIZE(header->features); i++)
		header->features[i] = header->features[i] << 32 | header->features[i] >> 32;
}

static int read_fixed_part(struct header *header, struct error *error)
{
	const char *path = header->source->path;
	uint8_t buffer[FILE_HEADER_SIZE] = { 0 };
	struct cursor bytes = cursor__over(buffer, min(sizeof(buffer), header->file_size));
	int err = source__read(header->source, header->origin, buffer, bytes.left);

	if (err)
		return err;
	if (!bytes.left)
		return error__set(error, -EINVAL, "%s: it is empty", path);
	if (!file_magic__matches(buffer, bytes.left))
		return error__set(error, -EINVAL, "%s: not a perf.data file", path);
	cursor__take(&bytes, MAGIC_SIZE);
	header->size = cursor__u64(&bytes);
	bytes.swapped = header->swapped = header->size > UINT32_MAX;
	if (header->swapped)
		header->size = __builtin_bswap64(header->size);
	if (header->size != PIPE_HEADER_SIZE) {
		header->attr_entry_size = cursor__u64(&bytes);
		header->attrs = take_section(&bytes);
		header->data = take_section(&bytes);
		take_section(&bytes); /* the names of tracepoints, which tracing data has too */
		if (header->size != HEADER_SIZE_WITHOUT_FEATURES)
			take_feature_bits(header, &bytes);
	}
	if (bytes.overrun)
		return error__set(error, -EINVAL, "%s: cut short in its header, at offset %" PRIu64,
				  path, header->file_size);
	if (header->size != PIPE_HEADER_SIZE &&
	    (header->size < HEADER_SIZE_WITHOUT_FEATURES || header->size > header->file_size))
		return error__set(error, -EINVAL,
				  "%s: the header claims to be %" PRIu64 " bytes long", path,
				  header->size);
	return 0;
}

static int read_event(const struct header *header, struct cursor entry)
{
	struct cursor attr = cursor__split(&entry, entry.left - SECTION_ENTRY_SIZE), ids = { 0 };
	struct file_section section = take_section(&entry);
	void *memory;
	int err = load(header, section, &memory, &ids);

	if (err == -EBADMSG) {
		source__damaged(header->source, header->origin + header->attrs.offset,
				"an event's ids lie outside the file, according to its entry");
		err = 0;
	}
	if (!err)
		err = events__add(&header->catalog->events, attr, ids);
	free(memory);
	return err;
}

static int read_events(const struct header *header, struct error *error)
{
	uint64_t entry_size = header->attr_entry_size;
	struct cursor entries;
	void *memory;
	int err;

	if (entry_size < PERF_ATTR_SIZE_VER0 + SECTION_ENTRY_SIZE ||
	    entry_size > ATTR_SIZE_MAX + SECTION_ENTRY_SIZE)
		return error__set(error, -EINVAL,
				  "%s: the header claims that an event takes %" PRIu64 " bytes",
				  header->source->path, entry_size);
	err = load(header, header->attrs, &memory, &entries);
	if (err == -EBADMSG)
		error__describe(error,
				"%s: cut short or damaged: its events, %" PRIu64
				" bytes at offset %" PRIu64 ", lie outside the file",
				header->source->path, header->attrs.size, header->attrs.offset);
	while (!err && entries.left >= entry_size)
		err = read_event(header, cursor__split(&entries, entry_size));
	free(memory);
	return err;
}

static int read_feature(const struct header *header, unsigned int feature,
			struct file_section section)
{
	struct cursor bytes;
	void *memory;
	int err;

	if (!catalog__wants_feature(feature))
		return 0;
	err = load(header, section, &memory, &bytes);
	if (!err)
		err = catalog__add_feature(header->catalog, feature, bytes);
	free(memory);
	if (err != -EBADMSG && err != -E2BIG)
		return err;
	source__damaged(header->source, header->origin + section.offset,
			err == -E2BIG ? "a feature section is too large" :
					"a malformed feature section");
	return 0;
}

static int read_features(const struct header *header)
{
	struct file_section entry = { header->data.offset + header->data.size, SECTION_ENTRY_SIZE };
	int err = 0;

	for (unsigned int feature = 0; !err && feature < FEATURE_BITS; feature++) {
		uint8_t buffer[SECTION_ENTRY_SIZE];
		struct cursor bytes = { buffer, sizeof(buffer), header->swapped, false };
		struct file_section section = entry;

		if (!(header->features[feature / 64] >> feature % 64 & 1))
			continue;
		if (is_in_file(header, entry)) {
			err = source__read(header->source, header->origin + entry.offset, buffer,
					   sizeof(buffer));
			if (err)
				return err;
			section = take_section(&bytes);
		}
		if (is_in_file(header, section))
			err = read_feature(header, feature, section);
		else
			source__damaged(header->source, header->origin + header->file_size,
					"cut short in the feature sections");
		entry.offset += SECTION_ENTRY_SIZE;
	}
	return err;
}

/*
 * Whether a record follows the end that the header gives the data. The table of features, which
 * should be there, begins with an offset and never looks like a record's header.
 */
static bool has_records_after_data(const struct header *header)
{
	uint8_t buffer[RECORD_HEADER_SIZE];
	struct cursor bytes = { buffer, sizeof(buffer), header->swapped, false };
	struct file_section next = { header->data.offset + header->data.size, sizeof(buffer) };

	return is_in_file(header, next) &&
	       !source__read(header->source, header->origin + next.offset, buffer,
			     sizeof(buffer)) &&
	       record_header__is_plausible(record_header__read(&bytes));
}

static int find_data(const struct header *header, struct data_section *data, struct error *error)
{
	if (header->data.offset < header->size || header->data.offset > header->file_size)
		return error__set(
			error, -EINVAL,
			"%s: cut short or damaged: its records cannot be at offset %" PRIu64,
			header->source->path, header->data.offset);
	data->start = header->origin + header->data.offset;
	if (!is_in_file(header, header->data)) {
		data->damage = "cut short";
	} else if (!header->data.size) {
		data->damage = "its recorder did not finish it; it ends";
	} else if (has_records_after_data(header)) {
		source__damaged(header->source, data->start + header->data.size,
				"the header has the records end too early,");
	} else {
		data->end = data->start + header->data.size;
		return read_features(header);
	}
	return 0;
}

int header__read(struct source *source, struct catalog *catalog, struct data_section *data,
		 struct error *error)
{
	const struct source_file *file = source->files.items;
	struct header header = {
		.source = source,
		.catalog = catalog,
		.origin = file->start,
		.file_size = file->end - file->start,
	};
	int err = read_fixed_part(&header, error);

	catalog->info.swapped = header.swapped;
	catalog->info.header.data_offset = header.data.offset;
	catalog->info.header.data_size = header.data.size;
	catalog->info.header.features = (uint32_t)header.features[0];
	*data = (struct data_section){ .start = file->start + PIPE_HEADER_SIZE, .end = file->end };
	if (err || header.size == PIPE_HEADER_SIZE)
		return err;
	err = read_events(&header, error);
	if (err)
		return err;
	return find_data(&header, data, error);
}
