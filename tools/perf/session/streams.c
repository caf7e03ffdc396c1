// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Only records change address spaces. So up to the time of the next record, the
 * horizon, each stream can be decoded without regard to the others. While one of
 * its chunks is delivered, a worker fills the next. Items are merged by time and
 * then by stream, so the order is the same for any number of workers.
 */
#include "session/streams.h"

#include <assert.h>

#include "abi/notes.h"
#include "base/interrupt.h"

#define CHUNK_ITEMS 4096
/* With more chunks in use than this, new ones are small, to bound the memory. */
#define MANY_CHUNKS 64
#define SMALL_CHUNK_ITEMS 64

static int prepare_job(struct streams *streams, struct trace_stream *stream, uint64_t horizon)
{
	struct trace_chunk *chunk = &stream->next.chunk;

	stream->next.thread = stream->thread;
	stream->next.horizon = horizon;
	if (chunk->items)
		return 0;
	chunk->limit = streams->chunk_count < MANY_CHUNKS ? CHUNK_ITEMS : SMALL_CHUNK_ITEMS;
	chunk->items = malloc((chunk->limit + TRACE_CHUNK_SLACK) * sizeof(*chunk->items));
	streams->chunk_count += !!chunk->items;
	return chunk->items ? 0 : -ENOMEM;
}

static void free_chunk(struct streams *streams, struct trace_chunk *chunk)
{
	streams->chunk_count -= !!chunk->items;
	free(chunk->items);
	*chunk = (struct trace_chunk){ 0 };
}

/* Frees what a stream does not need while it waits: its chunks, and at its end the decoder. */
static void release_memory(struct streams *streams, struct trace_stream *stream)
{
	assert(!stream->submitted);
	free_chunk(streams, &stream->chunk);
	free_chunk(streams, &stream->next.chunk);
	stream->delivered = 0;
	if (stream->next.decoder && stream->next.decoder->time == END_OF_TIME) {
		free(stream->next.decoder);
		stream->next.decoder = NULL;
	}
}

/* Replaces the stream's chunk, which has been delivered, with the next. */
static int fetch_chunk(struct streams *streams, struct trace_stream *stream, uint64_t horizon)
{
	struct trace_chunk spent = stream->chunk;

	assert(stream->delivered == spent.count);
	if (stream->submitted) {
		decode_pool__finish(&streams->pool, &stream->next);
		stream->submitted = false;
	} else {
		stream->thread = streams->sink->thread(streams->sink, stream);
		if (!stream->thread || prepare_job(streams, stream, horizon))
			return -ENOMEM;
		decode_pool__decode(&streams->pool, &stream->next);
	}
	stream->chunk = stream->next.chunk;
	stream->next.chunk = spent;
	stream->delivered = 0;
	streams->bytes_done += stream->source.bytes_read - stream->bytes_done;
	stream->bytes_done = stream->source.bytes_read;
	return interrupted() ? -EINTR : stream->next.err;
}

/* Delivers the items of the stream's chunk up to the index @end. */
static int deliver(struct streams *streams, struct trace_stream *stream, size_t end)
{
	struct trace_item *items = stream->chunk.items;
	size_t start = stream->delivered;

	if (start == end)
		return 0;
	stream->delivered = end;
	stream->outside_program = items[end - 1].branch.flags & BRANCH_TRACE_END;
	return streams->sink->items(streams->sink, stream, items + start, end - start);
}

/* Fetches the next chunk, and has a worker start on the one after it. */
static int refill(struct streams *streams, struct trace_stream *stream, uint64_t horizon)
{
	int err = fetch_chunk(streams, stream, horizon);

	if (err || !streams->pool.worker_count || stream->next.decoder->time >= horizon)
		return err;
	err = prepare_job(streams, stream, horizon);
	if (err)
		return err;
	decode_pool__submit(&streams->pool, &stream->next);
	stream->submitted = true;
	return 0;
}

/* The first stream's items before this time precede the next record, and every other stream. */
static uint64_t end_of_turn(const struct streams *streams, uint64_t horizon)
{
	const struct heap_entry *first = heap__first(&streams->heap);
	const struct heap_entry *second = heap__second(&streams->heap);

	if (!second)
		return horizon;
	return min(second->key + (first->tiebreak < second->tiebreak), horizon);
}

/* The index of the first item that is yet to be delivered and not before @time, or the count. */
static size_t find_time(const struct trace_stream *stream, uint64_t time)
{
	const struct trace_chunk *chunk = &stream->chunk;
	size_t index = stream->delivered;

	if (!chunk->count || chunk->items[chunk->count - 1].branch.time < time)
		return chunk->count;
	while (chunk->items[index].branch.time < time)
		index++;
	return index;
}

static int advance_first_stream(struct streams *streams, uint64_t horizon)
{
	struct heap_entry first = *heap__first(&streams->heap);
	struct trace_stream *stream = first.sequence;
	int err;

	if (stream->delivered == stream->chunk.count && stream->next.decoder) {
		err = refill(streams, stream, horizon);
		if (err)
			return err;
	}
	err = deliver(streams, stream, find_time(stream, end_of_turn(streams, horizon)));

	/* While a worker has the decoder we cannot read its time, so the key stays as it is. */
	if (stream->delivered < stream->chunk.count) {
		first.key = stream->chunk.items[stream->delivered].branch.time;
	} else if (!stream->submitted) {
		first.key = stream->next.decoder ? stream->next.decoder->time : END_OF_TIME;
		if (first.key >= horizon)
			release_memory(streams, stream);
	}
	if (first.key == END_OF_TIME)
		heap__pop(&streams->heap);
	else
		heap__update_first(&streams->heap, first.key, first.tiebreak);
	return err;
}

int streams__deliver_until(struct streams *streams, uint64_t time)
{
	int err = 0;

	while (!err && heap__first(&streams->heap) && heap__first(&streams->heap)->key < time)
		err = advance_first_stream(streams, time);
	return err;
}

/*
 * Delivers a thread's stream to its end, or to its next exec, whatever the times.
 * Its key in the heap is then too early, which is corrected when it comes first.
 */
static int catch_up(struct streams *streams, int32_t tid, bool to_exec)
{
	struct trace_stream *stream = hash__find(&streams->by_tid, tid, 0);
	struct trace_decoder *decoder;
	int err;

	while (stream && !stream->next.decoder)
		stream = stream->next_of_tid;
	if (!stream || streams->format->has_time)
		return 0;
	/* The software engine ends a buffer at each exec, so that part has been delivered. */
	if (to_exec && streams->by_engine && stream->outside_program)
		return 0;
	decoder = stream->next.decoder;
	decoder->stop_at_exec = to_exec;
	err = deliver(streams, stream, stream->chunk.count);
	while (!err && decoder->time != END_OF_TIME && decoder->stop_at_exec == to_exec) {
		err = fetch_chunk(streams, stream, END_OF_TIME);
		if (!err)
			err = deliver(streams, stream, stream->chunk.count);
	}
	release_memory(streams, stream);
	return err;
}

int streams__thread_exits(struct streams *streams, int32_t tid)
{
	return catch_up(streams, tid, false);
}

int streams__thread_execs(struct streams *streams, int32_t tid)
{
	/* A snapshot most likely holds nothing from before the exec. */
	if (streams->format->type != AUXTRACE_INTEL_BTS || streams->format->snapshots)
		return 0;
	return catch_up(streams, tid, true);
}

/* A queue of buffers may be used for one thread after another. Each gets its own stream. */
static int split_queue(struct streams *streams, const struct recording *recording,
		       const struct aux_queue *queue, struct error *error)
{
	for (size_t start = 0, end = 0; start < queue->count; start = end) {
		const struct aux_buffer *first = &queue->buffers[start];
		struct trace_stream stream = { .tid = first->tid, .cpu = first->cpu };

		while (end < queue->count && queue->buffers[end].tid == first->tid)
			end++;
		aux_source__init(&stream.source, recording, first, end - start,
				 streams->format->snapshots);
		if (streams->all.count == MAX_STREAMS)
			return error__set(error, -E2BIG, "%s: it traces more than %d threads",
					  recording__info(recording)->path, MAX_STREAMS);
		if (vector__push(&streams->all, stream))
			return -ENOMEM;
	}
	return 0;
}

static int start_stream(struct streams *streams, size_t index)
{
	const struct trace_format *format = streams->format;
	struct trace_stream *stream = &streams->all.items[index];
	struct trace_decoder *decoder;

	if (format->type == AUXTRACE_INTEL_PT)
		decoder = pt_decoder__new(&stream->source.source, &format->config);
	else
		decoder = bts_decoder__new(&stream->source.source, &format->config);
	stream->next.decoder = decoder;
	if (!decoder ||
	    heap__push(&streams->heap, (struct heap_entry){ decoder->time, index, stream }))
		return -ENOMEM;
	stream->next_of_tid = hash__find(&streams->by_tid, stream->tid, 0);
	return stream->cpu == NO_CPU ? hash__put(&streams->by_tid, stream->tid, 0, stream) : 0;
}

int streams__init(struct streams *streams, const struct recording *recording,
		  const struct trace_format *format, unsigned int jobs, struct error *error)
{
	const struct recording_info *info = recording__info(recording);
	int err;

	*streams = (struct streams){ .format = format,
				     .by_engine = recording__note(recording, NOTE_ENGINE) };
	err = decode_pool__init(&streams->pool, jobs - 1);
	for (size_t i = 0; !err && format->type && i < info->aux_queue_count; i++)
		err = split_queue(streams, recording, &info->aux_queues[i], error);
	/* Backwards, so that each list of streams with the same tid ends up in order. */
	for (size_t i = streams->all.count; !err && i--;)
		err = start_stream(streams, i);
	return err;
}

void streams__free(struct streams *streams)
{
	decode_pool__free(&streams->pool);
	vector__for_each(stream, &streams->all) {
		free(stream->chunk.items);
		free(stream->next.chunk.items);
		free(stream->next.decoder);
	}
	vector__free(&streams->all);
	heap__free(&streams->heap);
	hash__free(&streams->by_tid);
}
