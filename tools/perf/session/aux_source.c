// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * perf pads each buffer to a multiple of 8 bytes. The next buffer's offset shows
 * how much of it was padding.
 *
 * A snapshot is a copy of a ring, so it may begin with the end of the one before.
 * Its offset wraps with the ring, so we find the overlap by comparing bytes.
 */
#include "session/aux_source.h"

#include <stdlib.h>
#include <string.h>

#include "abi/bts.h"

#define MAX_PADDING 7
/* Larger snapshots are not compared, and count as a gap. */
#define MAX_COMPARED_SIZE (64 << 20)
#define PROBE_SIZE sizeof(struct bts_record)
/* A loop repeats its trace, so the first bytes of a snapshot may match in many places. */
#define MAX_COMPARISONS 1024

/* Our own BTS buffers end with a whole record of padding, which the next offset may skip. */
static bool is_contiguous(const struct aux_buffer *before, const struct aux_buffer *buffer)
{
	return before->offset + before->size - buffer->offset <= sizeof(struct bts_record);
}

static uint64_t unpadded_size(const struct aux_source *aux)
{
	const struct aux_buffer *buffer = aux->buffer, *next = buffer + 1;
	uint64_t padding = next < aux->end ? buffer->offset + buffer->size - next->offset : 0;

	return buffer->size - (padding <= min(buffer->size, MAX_PADDING) ? padding : 0);
}

static uint8_t *load(const struct aux_source *aux, const struct aux_buffer *buffer)
{
	uint8_t *bytes = buffer->size <= MAX_COMPARED_SIZE ? malloc(buffer->size + 1) : NULL;

	if (bytes && recording__read_aux(aux->recording, buffer->position, bytes, buffer->size)) {
		free(bytes);
		return NULL;
	}
	return bytes;
}

/* The size of the longest suffix of @old, without its padding, that is a prefix of @new. */
static size_t longest_overlap(const uint8_t *old, size_t old_size, const uint8_t *new,
			      size_t new_size)
{
	const uint8_t *end = old + old_size, *at = old;

	for (size_t padding = 0; padding < MAX_PADDING && end > old && !end[-1]; padding++)
		end--;
	for (int tries = 0; tries < MAX_COMPARISONS && new_size >= PROBE_SIZE && at < end;
	     tries++) {
		size_t size;

		at = memmem(at, end - at, new, PROBE_SIZE);
		if (!at)
			break;
		size = end - at;
		if (size <= new_size && !memcmp(at, new, size)) {
			/* Zeros that @new has as well were trace, not padding. */
			while (at + size < old + old_size && size < new_size && !new[size])
				size++;
			return size;
		}
		at++;
	}
	return 0;
}

static size_t overlap_size(const struct aux_source *aux)
{
	const struct aux_buffer *buffer = aux->buffer, *before = buffer - 1;
	uint8_t *old = load(aux, before), *new = load(aux, buffer);
	size_t size = old && new ? longest_overlap(old, before->size, new, buffer->size) : 0;

	free(old);
	free(new);
	return size;
}

/* A BTS ring ends in less than a record of padding, which perf drops but counts in the offsets. */
static uint64_t wrap_padding(const struct aux_source *aux)
{
	bool is_bts = recording__info(aux->recording)->aux_type == AUXTRACE_INTEL_BTS;

	return is_bts ? sizeof(struct bts_record) - 1 : 0;
}

/* Returns whether something is missing before the buffer. */
static bool start_buffer(struct aux_source *aux)
{
	const struct aux_buffer *buffer = aux->buffer;

	aux->started = true;
	aux->done = 0;
	if (buffer->after_loss && !aux->snapshots)
		return true;
	if (buffer == aux->first || is_contiguous(buffer - 1, buffer))
		return false;
	if (!aux->snapshots)
		return buffer->offset > buffer[-1].offset + buffer[-1].size + wrap_padding(aux);
	aux->done = overlap_size(aux);
	return !aux->done;
}

static int read_piece(struct trace_source *source, uint8_t *bytes, size_t room,
		      struct trace_piece *piece)
{
	struct aux_source *aux = container_of(source, struct aux_source, source);

	*piece = (struct trace_piece){ .bytes_before = aux->bytes_read };
	for (; aux->buffer < aux->end; aux->buffer++, aux->started = false) {
		uint64_t start;

		if (!aux->started) {
			piece->starts_buffer = true;
			piece->after_gap |= start_buffer(aux);
		}
		start = aux->done;
		if (start >= unpadded_size(aux))
			continue;
		piece->size = min(room, unpadded_size(aux) - start);
		piece->offset = aux->buffer->offset + start;
		piece->reference = aux->buffer->reference;
		aux->done += piece->size;
		aux->bytes_read += piece->size;
		if (!bytes)
			return 0;
		return recording__read_aux(aux->recording, aux->buffer->position + start, bytes,
					   piece->size);
	}
	return 0;
}

void aux_source__init(struct aux_source *aux, const struct recording *recording,
		      const struct aux_buffer *buffers, size_t count, bool snapshots)
{
	*aux = (struct aux_source){ .source.read = read_piece,
				    .recording = recording,
				    .first = buffers,
				    .buffer = buffers,
				    .end = buffers + count,
				    .snapshots = snapshots };
}

bool aux_source__skip(struct aux_source *aux, uint64_t bytes_read)
{
	struct trace_piece piece = { .size = 1 };
	uint64_t into_record;

	while (aux->bytes_read < bytes_read && piece.size)
		read_piece(&aux->source, NULL, bytes_read - aux->bytes_read, &piece);
	if (aux->bytes_read != bytes_read)
		return false;
	into_record = aux->done % sizeof(struct bts_record);
	aux->done -= into_record;
	aux->bytes_read -= into_record;
	return true;
}
