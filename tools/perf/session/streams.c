// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Between two records, the maps stand still, so up to the next record's time
 * every stream can be decoded on its own. Each fills a chunk of items; while
 * one chunk is delivered, a worker fills the next. Items are merged one by one,
 * by time and then by stream, so the result does not depend on the threads.
 */
#include "session/streams.h"

#include "abi/notes.h"
#include "base/interrupt.h"

#define CHUNK_ITEMS 4096
/* With more chunks in use than this, new ones are small, to bound the memory. */
#define MANY_CHUNKS 64
#define SMALL_CHUNK_ITEMS 64

static bool is_earlier(const struct trace_stream *a, const struct trace_stream *b)
{
	return a->time < b->time || (a->time == b->time && a < b);
}

/* The earlier child of the heap's entry at @index; 0 if it has none. */
static size_t earlier_child(const struct streams *streams, size_t index)
{
	struct trace_stream *const *heap = streams->heap.items;
	size_t child = 2 * index + 1;

	if (child >= streams->heap.count)
		return 0;
	return child +
	       (child + 1 < streams->heap.count && is_earlier(heap[child + 1], heap[child]));
}

static void sink_top(struct streams *streams)
{
	struct trace_stream **heap = streams->heap.items;

	if (heap[0]->time == END_OF_TIME)
		heap[0] = heap[--streams->heap.count];
	for (size_t at = 0, child; (child = earlier_child(streams, at)); at = child) {
		struct trace_stream *sinking = heap[at];

		if (!is_earlier(heap[child], sinking))
			break;
		heap[at] = heap[child];
		heap[child] = sinking;
	}
}

static int prepare_job(struct streams *streams, struct trace_stream *stream, uint64_t horizon)
{
	struct trace_chunk *chunk = &stream->ahead.chunk;

	stream->ahead.thread = stream->thread;
	stream->ahead.horizon = horizon;
	if (chunk->items)
		return 0;
	chunk->limit = streams->chunk_count < MANY_CHUNKS ? CHUNK_ITEMS : SMALL_CHUNK_ITEMS;
	chunk->items = malloc((chunk->limit + TRACE_CHUNK_SLACK) * sizeof(*chunk->items));
	streams->chunk_count += !!chunk->items;
	return chunk->items ? 0 : -ENOMEM;
}

static void drop_chunk(struct streams *streams, struct trace_chunk *chunk)
{
	streams->chunk_count -= !!chunk->items;
	free(chunk->items);
	*chunk = (struct trace_chunk){ 0 };
}

static void rest(struct streams *streams, struct trace_stream *stream)
{
	drop_chunk(streams, &stream->chunk);
	drop_chunk(streams, &stream->ahead.chunk);
	stream->delivered = 0;
	if (stream->ahead.decoder && stream->ahead.decoder->time == END_OF_TIME) {
		free(stream->ahead.decoder);
		stream->ahead.decoder = NULL;
	}
}

static int fetch_chunk(struct streams *streams, struct trace_stream *stream, uint64_t horizon)
{
	struct trace_chunk spent = stream->chunk;

	if (stream->decoding_ahead) {
		decode_pool__finish(&streams->pool, &stream->ahead);
		stream->decoding_ahead = false;
	} else {
		stream->thread = streams->sink->thread(streams->sink, stream);
		if (!stream->thread || prepare_job(streams, stream, horizon))
			return -ENOMEM;
		decode_pool__run(&streams->pool, &stream->ahead);
	}
	stream->chunk = stream->ahead.chunk;
	stream->ahead.chunk = spent;
	stream->delivered = 0;
	streams->bytes_done += stream->source.bytes_read - stream->bytes_done;
	stream->bytes_done = stream->source.bytes_read;
	return interrupted() ? -EINTR : stream->ahead.result;
}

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

static int refill(struct streams *streams, struct trace_stream *stream, uint64_t horizon)
{
	int result = fetch_chunk(streams, stream, horizon);

	if (result || !streams->pool.worker_count || stream->ahead.decoder->time >= horizon)
		return result;
	result = prepare_job(streams, stream, horizon);
	if (!result) {
		decode_pool__submit(&streams->pool, &stream->ahead);
		stream->decoding_ahead = true;
	}
	return result;
}

/* Delivers the earliest stream's items, up to the first that a record or a stream may precede. */
static int advance_top(struct streams *streams, uint64_t horizon)
{
	struct trace_stream *stream = streams->heap.items[0];
	const struct trace_stream *rival = streams->heap.items[earlier_child(streams, 0)];
	uint64_t limit = rival == stream ? horizon : min(rival->time + (stream < rival), horizon);
	const struct trace_chunk *chunk = &stream->chunk;
	size_t end;
	int result = 0;

	if (stream->delivered == chunk->count && stream->ahead.decoder)
		result = refill(streams, stream, horizon);
	if (result)
		return result;
	end = chunk->count;
	if (end && chunk->items[end - 1].branch.time >= limit)
		for (end = stream->delivered; chunk->items[end].branch.time < limit;)
			end++;
	result = deliver(streams, stream, end);

	if (end < chunk->count) {
		stream->time = chunk->items[end].branch.time;
	} else if (!stream->decoding_ahead) {
		stream->time = stream->ahead.decoder ? stream->ahead.decoder->time : END_OF_TIME;
		if (stream->time >= horizon)
			rest(streams, stream);
	}
	sink_top(streams);
	return result;
}

int streams__deliver_until(struct streams *streams, uint64_t time)
{
	int result = 0;

	while (!result && streams->heap.count && streams->heap.items[0]->time < time)
		result = advance_top(streams, time);
	return result;
}

/* Its place in the heap stays, and is put right when it reaches the top. */
static int catch_up(struct streams *streams, int32_t tid, bool to_exec)
{
	struct trace_stream *stream = hash__find(&streams->by_tid, tid, 0);
	struct trace_decoder *decoder;
	int result;

	while (stream && !stream->ahead.decoder)
		stream = stream->next_of_tid;
	/* Our engine ends a buffer at each exec. */
	if (!stream || streams->format->has_time ||
	    (to_exec && streams->by_engine && stream->outside_program))
		return 0;
	decoder = stream->ahead.decoder;
	decoder->stop_at_exec = to_exec;
	result = deliver(streams, stream, stream->chunk.count);
	while (!result && decoder->time != END_OF_TIME && decoder->stop_at_exec == to_exec)
		result = fetch_chunk(streams, stream, END_OF_TIME) ?:
				 deliver(streams, stream, stream->chunk.count);
	rest(streams, stream);
	return result;
}

int streams__thread_exits(struct streams *streams, int32_t tid)
{
	return catch_up(streams, tid, false);
}

int streams__thread_execs(struct streams *streams, int32_t tid)
{
	const struct trace_format *format = streams->format;

	/* A snapshot most likely holds nothing from before. */
	return format->type == AUXTRACE_INTEL_BTS && !format->snapshots ?
		       catch_up(streams, tid, true) :
		       0;
}

/* A queue may be used for one thread after another. */
static int split_queue(struct streams *streams, const struct recording *recording,
		       const struct aux_queue *queue)
{
	for (size_t start = 0, end = 0; start < queue->count; start = end) {
		const struct aux_buffer *first = &queue->buffers[start];
		struct trace_stream stream = { .tid = first->tid, .cpu = first->cpu };

		while (end < queue->count && queue->buffers[end].tid == first->tid)
			end++;
		aux_source__init(&stream.source, recording, first, end - start,
				 streams->format->snapshots);
		if (streams->all.count == MAX_STREAMS)
			return -E2BIG;
		if (vector__push(&streams->all, stream))
			return -ENOMEM;
	}
	return 0;
}

static int start_stream(struct streams *streams, struct trace_stream *stream)
{
	const struct trace_format *format = streams->format;

	stream->ahead.decoder = (format->type == AUXTRACE_INTEL_PT ?
					 pt_decoder__new :
					 bts_decoder__new)(&stream->source.source, &format->config);
	if (!stream->ahead.decoder)
		return -ENOMEM;
	stream->time = stream->ahead.decoder->time;
	streams->heap.items[stream - streams->all.items] = stream;
	stream->next_of_tid = hash__find(&streams->by_tid, stream->tid, 0);
	return stream->cpu == NO_CPU ? hash__put(&streams->by_tid, stream->tid, 0, stream) : 0;
}

int streams__init(struct streams *streams, const struct recording *recording,
		  const struct trace_format *format, unsigned int jobs, struct error *error)
{
	const struct recording_info *info = recording__info(recording);
	int result;

	*streams = (struct streams){ .format = format,
				     .by_engine = recording__note(recording, NOTE_ENGINE) };
	result = decode_pool__init(&streams->pool, jobs - 1);
	for (size_t i = 0; !result && format->type && i < info->aux_queue_count; i++)
		result = split_queue(streams, recording, &info->aux_queues[i]);
	if (result == -E2BIG)
		return error__set(error, result, "%s: it traces more than %d threads", info->path,
				  MAX_STREAMS);

	result = result ?: vector__reserve(&streams->heap, streams->all.count);
	for (size_t i = streams->all.count; !result && i--;)
		result = start_stream(streams, &streams->all.items[i]);
	streams->heap.count = result ? 0 : streams->all.count;
	return result;
}

void streams__free(struct streams *streams)
{
	decode_pool__free(&streams->pool);
	vector__for_each(stream, &streams->all) {
		free(stream->chunk.items);
		free(stream->ahead.chunk.items);
		free(stream->ahead.decoder);
	}
	vector__free(&streams->all);
	vector__free(&streams->heap);
	hash__free(&streams->by_tid);
}
