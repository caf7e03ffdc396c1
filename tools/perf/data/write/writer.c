// SPDX-License-Identifier: GPL-2.0-or-later
#include <string.h>
#include <unistd.h>

#include "base/io.h"
#include "data/write/writer_internal.h"

#define FLUSH_SIZE (256 << 10)

static uint8_t *byte_buffer__extend(struct byte_buffer *buffer, size_t size)
{
	if (!size || buffer->failed)
		return NULL;
	if (vector__reserve(&buffer->bytes, buffer->bytes.count + size)) {
		buffer->failed = true;
		return NULL;
	}
	buffer->bytes.count += size;
	return buffer->bytes.items + buffer->bytes.count - size;
}

void byte_buffer__put(struct byte_buffer *buffer, const void *bytes, size_t size)
{
	uint8_t *room = byte_buffer__extend(buffer, size);

	if (room)
		memcpy(room, bytes, size);
}

void byte_buffer__put_zeros(struct byte_buffer *buffer, size_t size)
{
	uint8_t *room = byte_buffer__extend(buffer, size);

	if (room)
		memset(room, 0, size);
}

size_t byte_buffer__begin_record(struct byte_buffer *buffer, uint32_t type, uint16_t misc)
{
	struct perf_event_header header = { .type = type, .misc = misc };
	size_t start = buffer->bytes.count;

	byte_buffer__put(buffer, &header, sizeof(header));
	return start;
}

int byte_buffer__end_record(struct byte_buffer *buffer, size_t start)
{
	uint16_t size;

	byte_buffer__put_zeros(buffer, (start - buffer->bytes.count) % 8);
	if (buffer->failed)
		return -ENOMEM;
	if (__builtin_sub_overflow(buffer->bytes.count, start, &size))
		return -E2BIG;
	memcpy(buffer->bytes.items + start + offsetof(struct perf_event_header, size), &size,
	       sizeof(size));
	return 0;
}

int writer__fail(struct writer *writer, int code)
{
	if (!writer->failure)
		writer->failure = code;
	return writer->failure;
}

static void write_next(struct writer *writer, const void *bytes, size_t size)
{
	if (!writer->failure)
		writer->failure = io__write_at(writer->fd, bytes, size,
					       writer->origin + writer->written);
	writer->written += size;
}

int writer__flush(struct writer *writer)
{
	if (writer->pending.failed)
		return writer__fail(writer, -ENOMEM);
	write_next(writer, writer->pending.bytes.items, writer->pending.bytes.count);
	writer->pending.bytes.count = 0;
	return writer->failure;
}

int writer__end_record(struct writer *writer, size_t start)
{
	writer__fail(writer, byte_buffer__end_record(&writer->pending, start));
	return writer->pending.bytes.count < FLUSH_SIZE ? writer->failure : writer__flush(writer);
}

struct perf_event_attr writer__event_attr(const struct event *event)
{
	struct perf_event_attr attr = event->attr;

	attr.size = sizeof(attr);
	attr.sample_id_all = 1;
	attr.sample_type |= PERF_SAMPLE_IDENTIFIER;
	return attr;
}

static int write_header(struct writer *writer)
{
	struct file_header header = {
		.size = sizeof(header),
		.attr_size = sizeof(struct perf_event_attr) + sizeof(struct file_section),
		.attrs = writer->attrs,
		.data = writer->data,
	};

	memcpy(header.magic, FILE_MAGIC, sizeof(header.magic));
	memcpy(header.features, writer->features, sizeof(header.features));
	return writer__flush(writer) ?:
		       writer__fail(writer, io__write_at(writer->fd, &header, sizeof(header),
							 writer->origin));
}

static void put_attrs(struct writer *writer)
{
	const struct writer_layout *layout = &writer->layout;
	struct byte_buffer *out = &writer->pending;
	struct file_section ids = { out->bytes.count, sizeof(uint64_t) };

	for (size_t i = 0; i < layout->event_count; i++)
		byte_buffer__u64(out, writer__event_id(&layout->events[i]));
	writer->attrs.offset = out->bytes.count;
	for (size_t i = 0; i < layout->event_count; i++, ids.offset += ids.size) {
		struct perf_event_attr attr = writer__event_attr(&layout->events[i]);

		byte_buffer__put(out, &attr, sizeof(attr));
		byte_buffer__put(out, &ids, sizeof(ids));
	}
	writer->attrs.size = out->bytes.count - writer->attrs.offset;
}

/* The names are in a feature section too, but a file that was cut short has only these. */
static void put_event_name(struct writer *writer, const struct event *event)
{
	struct byte_buffer *out = &writer->pending;
	size_t start = byte_buffer__begin_record(out, TOOL_EVENT_UPDATE, 0);

	byte_buffer__u64(out, EVENT_UPDATE_NAME);
	byte_buffer__u64(out, writer__event_id(event));
	byte_buffer__put(out, event->name, strlen(event->name) + 1);
	writer__end_record(writer, start);
}

static void put_aux_info(struct writer *writer)
{
	const struct writer_layout *layout = &writer->layout;
	struct byte_buffer *out = &writer->pending;
	size_t start = byte_buffer__begin_record(out, TOOL_AUXTRACE_INFO, 0);

	byte_buffer__u64(out, layout->aux_type);
	byte_buffer__put(out, layout->aux_parameters,
			 layout->aux_parameter_count * sizeof(uint64_t));
	writer__end_record(writer, start);
}

int writer__open(struct writer **opened, int fd, const struct writer_layout *layout)
{
	off_t origin = lseek(fd, 0, SEEK_CUR);
	struct writer *writer;
	int err;

	if (origin < 0)
		return -errno;
	writer = calloc(1, sizeof(*writer));
	if (!writer)
		return -ENOMEM;
	writer->layout = *layout;
	writer->fd = fd;
	writer->origin = origin;

	byte_buffer__put_zeros(&writer->pending, sizeof(struct file_header));
	put_attrs(writer);
	writer->data.offset = writer->pending.bytes.count;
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
	byte_buffer__u64(&writer->aux_index, writer->written + start);
	byte_buffer__u64(&writer->aux_index, out->bytes.count - start);
	writer__end_record(writer, start);

	if (out->bytes.count + buffer->size < FLUSH_SIZE)
		byte_buffer__put(out, bytes, buffer->size);
	else if (!writer__flush(writer))
		write_next(writer, bytes, buffer->size);
	byte_buffer__put_zeros(out, padding);
	return writer->failure;
}

int writer__end_round(struct writer *writer)
{
	return writer__end_record(writer, byte_buffer__begin_record(&writer->pending,
								    TOOL_FINISHED_ROUND, 0));
}

int writer__finish(struct writer *writer)
{
	writer__flush(writer);
	writer->data.size = writer->written - writer->data.offset;
	writer__put_features(writer);
	if (!write_header(writer) &&
	    lseek(writer->fd, (off_t)(writer->origin + writer->written), SEEK_SET) < 0)
		writer__fail(writer, -errno);
	return writer->failure;
}

int writer__resume(struct writer *writer)
{
	writer->written = writer->data.offset + writer->data.size;
	writer->data.size = 0;
	memset(writer->features, 0, sizeof(writer->features));
	if (!write_header(writer) &&
	    ftruncate(writer->fd, (off_t)(writer->origin + writer->written)) && errno != EINVAL)
		writer__fail(writer, -errno);
	return writer->failure;
}

void writer__free(struct writer *writer)
{
	if (!writer)
		return;
	vector__free(&writer->pending.bytes);
	vector__free(&writer->build_ids.bytes);
	vector__for_each(note, &writer->notes)
		vector__free(&note->bytes);
	vector__free(&writer->notes);
	vector__free(&writer->aux_index.bytes);
	hash__free(&writer->known_files);
	free(writer);
}
