// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The notes have the highest feature number, so their entry goes at the end of the
 * table of feature sections. A section that the longer table would overwrite is
 * first moved to the end of the file. The header, whose feature bits give the
 * table's length, is written last.
 */
#include "data/write/amend.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "abi/notes.h"
#include "base/io.h"
#include "data/write/features.h"

static int append_section(int fd, const void *bytes, struct file_section *section)
{
	off_t end = lseek(fd, 0, SEEK_END);

	if (end < 0)
		return -errno;
	section->offset = end;
	return io__write_at(fd, bytes, section->size, end);
}

static int move_to_end(int fd, struct file_section *section)
{
	void *bytes = malloc(section->size ?: 1);
	int err;

	if (!bytes)
		return -ENOMEM;
	err = io__read_all_at(fd, bytes, section->size, section->offset);
	if (!err)
		err = append_section(fd, bytes, section);
	free(bytes);
	return err;
}

/* Frees the space for one more entry after the @count that the table has. */
static int make_room(int fd, struct file_section *table, size_t count, uint64_t table_start)
{
	const struct file_section blank_entry = { 0 };
	struct file_section padding = { .size = sizeof(blank_entry) };
	/* The file may end with the table, so lengthen it before any section is appended. */
	int err = append_section(fd, &blank_entry, &padding);

	for (size_t i = 0; !err && i < count; i++)
		if (table[i].offset < table_start + (count + 1) * sizeof(*table))
			err = move_to_end(fd, &table[i]);
	return err;
}

static int add_last_feature(int fd, struct file_header *header, const struct byte_buffer *body)
{
	uint64_t table_start = header->data.offset + header->data.size;
	struct file_section table[FEATURE_BITS];
	size_t count = 0;
	int err;

	for (size_t i = 0; i < FEATURE_WORDS; i++)
		count += __builtin_popcountll(header->features[i]);
	err = io__read_all_at(fd, table, count * sizeof(*table), table_start);
	if (err)
		return err;
	err = make_room(fd, table, count, table_start);
	if (err)
		return err;
	table[count].size = body->bytes.count;
	err = append_section(fd, body->bytes.items, &table[count]);
	if (err)
		return err;
	err = io__write_at(fd, table, (count + 1) * sizeof(*table), table_start);
	if (err)
		return err;
	header->features[FEATURE_PERF_DB_NOTES / 64] |= 1ULL << FEATURE_PERF_DB_NOTES % 64;
	return io__write_at(fd, header, sizeof(*header), 0);
}

int amend__add_notes(int fd, const struct note *notes, size_t count)
{
	struct byte_buffer body = { 0 };
	struct file_header header;
	int err = io__read_all_at(fd, &header, sizeof(header), 0);

	if (err)
		return err;
	if (memcmp(header.magic, FILE_MAGIC, sizeof(header.magic)) != 0 ||
	    header.size != sizeof(header) || !header.data.size ||
	    header.features[FEATURE_PERF_DB_NOTES / 64] >> FEATURE_PERF_DB_NOTES % 64)
		return -EINVAL;
	byte_buffer__u32(&body, count);
	for (size_t i = 0; i < count; i++)
		note__encode(&notes[i], &body);
	err = body.failed ? -ENOMEM : add_last_feature(fd, &header, &body);
	vector__free(&body.bytes);
	return err;
}
