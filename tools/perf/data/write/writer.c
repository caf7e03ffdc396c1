// SPDX-License-Identifier: GPL-2.0-or-later
#include "data/write/writer.h"

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/io.h"
#include "data/write/features.h"
#include "data/write/records.h"

#define FLUSH_SIZE (256 << 10)

struct writer {
	struct writer_layout layout;
	int fd;
	int err; /* the first failure; once it is set, nothing more is written */
	uint64_t origin; /* the offset in @fd at which the perf.data begins */
	uint64_t written; /* bytes from @origin to where @pending belongs */
	struct byte_buffer pending; /* encoded, and not yet written */
	struct file_header header; /* its data size and feature bits are 0 until finished */
	struct feature_set feature_set;
};

/* Keeps @err if it is the first failure, and returns the first. */
static int keep_error(struct writer *writer, int err)
{
	if (!writer->err)
		writer->err = err;
	return writer->err;
}

static void write_next(struct writer *writer, const void *bytes, size_t size)
{
	if (!writer->err)
		writer->err = io__write_at(writer->fd, bytes, size,
					   writer->origin + writer->written);
	writer->written += size;
}

int writer__flush(struct writer *writer)
{
	if (writer->pending.failed)
		return keep_error(writer, -ENOMEM);
	write_next(writer, writer->pending.bytes.items, writer->pending.bytes.count);
	writer->pending.bytes.count = 0;
	return writer->err;
}

static int flush_if_full(struct writer *writer)
{
	return writer->pending.bytes.count < FLUSH_SIZE ? writer->err : writer__flush(writer);
}

/* Ends the record that begins at @start of the pending bytes. */
static int end_record(struct writer *writer, size_t start)
{
	keep_error(writer, byte_buffer__end_record(&writer->pending, start));
	return flush_if_full(writer);
}

static int write_header(struct writer *writer)
{
	int err = writer__flush(writer);

	if (err)
		return err;
	err = io__write_at(writer->fd, &writer->header, sizeof(writer->header), writer->origin);
	return keep_error(writer, err);
}

static void put_attrs(struct writer *writer)
{
	const struct writer_layout *layout = &writer->layout;
	struct byte_buffer *out = &writer->pending;
	struct file_section ids = { out->bytes.count, sizeof(uint64_t) };

	for (size_t i = 0; i < layout->event_count; i++)
		byte_buffer__u64(out, layout__event_id(&layout->events[i]));
	writer->header.attrs.offset = out->bytes.count;
	for (size_t i = 0; i < layout->event_count; i++, ids.offset += ids.size) {
		struct perf_event_attr attr = layout__event_attr(&layout->events[i]);

		byte_buffer__put(out, &attr, sizeof(attr));
		byte_buffer__put(out, &ids, sizeof(ids));
	}
	writer->header.attrs.size = out->bytes.count - writer->header.attrs.offset;
}

/* The names are in a feature section too, but a file that was cut short has only these. */
static void put_event_name(struct writer *writer, const struct event *event)
{
	struct byte_buffer *out = &writer->pending;
	size_t start = byte_buffer__begin_record(out, TOOL_EVENT_UPDATE, 0);

	byte_buffer__u64(out, EVENT_UPDATE_NAME);
	byte_buffer__u64(out, layout__event_id(event));
	byte_buffer__put(out, event->name, strlen(event->name) + 1);
	end_record(writer, start);
}

static void put_aux_info(struct writer *writer)
{
	const struct writer_layout *layout = &writer->layout;
	struct byte_buffer *out = &writer->pending;
	size_t start = byte_buffer__begin_record(out, TOOL_AUXTRACE_INFO, 0);

	byte_buffer__u64(out, layout->aux_type);
	byte_buffer__put(out, layout->aux_parameters,
			 layout->aux_parameter_count * sizeof(uint64_t));
	end_record(writer, start);
}

int writer__open(struct writer **opened, int fd, const struct writer_layout *layout)
{
	off_t origin = lseek(fd, 0, SEEK_CUR);
	struct writer *writer;
	int err;

	assert(layout->event_count);
	if (origin < 0)
		return -errno;
	writer = calloc(1, sizeof(*writer));
	if (!writer)
		return -ENOMEM;
	writer->layout = *layout;
	writer->fd = fd;
	writer->origin = origin;
	memcpy(writer->header.magic, FILE_MAGIC, MAGIC_SIZE);
	writer->header.size = sizeof(writer->header);
	writer->header.attr_size = sizeof(struct perf_event_attr) + sizeof(struct file_section);

	byte_buffer__put_zeros(&writer->pending, sizeof(struct file_header));
	put_attrs(writer);
	writer->header.data.offset = writer->pending.bytes.count;
	for (size_t i = 0; i < layout->event_count; i++)
		put_event_name(writer, &layout->events[i]);
	if (layout->aux_type)
		put_aux_info(writer);
	err = write_header(writer);
	if (err)
		writer__free(writer);
	else
		*opened = writer;
	return err;
}

/* Adds a file to the table of build ids, unless it is there. */
static int writer__file(struct writer *writer, const struct recorded_file *file)
{
	return keep_error(writer, feature_set__add_file(&writer->feature_set, file));
}

int writer__note(struct writer *writer, const char *key, const void *value, size_t size)
{
	struct note note = { key, value, size };

	return keep_error(writer, feature_set__add_note(&writer->feature_set, &note));
}

int writer__note_number(struct writer *writer, const char *key, uint64_t number)
{
	char text[24];

	return writer__note(writer, key, text, snprintf(text, sizeof(text), "%" PRIu64, number));
}

static void list_mapped_file(struct writer *writer, const struct record *record)
{
	struct recorded_file file = {
		.path = record->mmap.path,
		.build_id = record->mmap.build_id,
		.pid = NO_PID,
		.cpumode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK,
	};

	writer__file(writer, &file);
}

int writer__record(struct writer *writer, const struct record *record)
{
	size_t index = record->event ? record->event->index : 0;

	assert(index < writer->layout.event_count);
	if (record->kind == RECORD_MMAP && record->mmap.build_id.size)
		list_mapped_file(writer, record);
	keep_error(writer, record__encode(record, &writer->layout.events[index], &writer->pending));
	return flush_if_full(writer);
}

int writer__aux(struct writer *writer, uint32_t queue, const struct aux_buffer *buffer,
		const void *bytes)
{
	struct byte_buffer *out = &writer->pending;
	size_t start = byte_buffer__begin_record(out, TOOL_AUXTRACE, 0);
	size_t padding = -buffer->size % 8;

	byte_buffer__u64(out, buffer->size + padding);
	byte_buffer__u64(out, buffer->offset);
	byte_buffer__u64(out, buffer->reference);
	byte_buffer__u32(out, queue);
	byte_buffer__u32(out, buffer->tid);
	byte_buffer__u32(out, buffer->cpu);
	byte_buffer__u32(out, 0);
	byte_buffer__u64(&writer->feature_set.aux_index, writer->written + start);
	byte_buffer__u64(&writer->feature_set.aux_index, out->bytes.count - start);
	end_record(writer, start);

	if (out->bytes.count + buffer->size < FLUSH_SIZE)
		byte_buffer__put(out, bytes, buffer->size);
	else if (!writer__flush(writer))
		write_next(writer, bytes, buffer->size);
	byte_buffer__put_zeros(out, padding);
	return writer->err;
}

int writer__end_round(struct writer *writer)
{
	size_t start = byte_buffer__begin_record(&writer->pending, TOOL_FINISHED_ROUND, 0);

	return end_record(writer, start);
}

int writer__finish(struct writer *writer)
{
	writer__flush(writer);
	writer->header.data.size = writer->written - writer->header.data.offset;
	feature_set__encode(&writer->feature_set, &writer->layout, &writer->header,
			    &writer->pending);
	if (!write_header(writer) &&
	    lseek(writer->fd, (off_t)(writer->origin + writer->written), SEEK_SET) < 0)
		keep_error(writer, -errno);
	return writer->err;
}

int writer__resume(struct writer *writer)
{
	writer->written = writer->header.data.offset + writer->header.data.size;
	writer->header.data.size = 0;
	memset(writer->header.features, 0, sizeof(writer->header.features));
	if (!write_header(writer) &&
	    ftruncate(writer->fd, (off_t)(writer->origin + writer->written)) && errno != EINVAL)
		keep_error(writer, -errno);
	return writer->err;
}

void writer__free(struct writer *writer)
{
	if (!writer)
		return;
	vector__free(&writer->pending.bytes);
	feature_set__free(&writer->feature_set);
	free(writer);
}
