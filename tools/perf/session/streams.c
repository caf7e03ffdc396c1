// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Only records change address spaces. So up to the horizon, each stream can be
 * decoded without regard to the others. Their tokens are merged by time and then by
 * stream, so the order is the same for any number of workers.
 */
#include "session/streams.h"

#include <assert.h>

#include "abi/notes.h"
#include "base/interrupt.h"

static bool span__is_empty(const struct trace_span *span)
{
	return span->tokens.next == span->tokens.end;
}

/* The time of its first token, which is a tick or an item wherever the time changes. */
static uint64_t span__time(const struct trace_span *span)
{
	return *span->tokens.next == TOKEN_TICK ? span->tokens.tick->time : span->item->branch.time;
}

/* Cuts off and returns the part of @rest that comes before @time. */
static struct trace_span span__cut(struct trace_span *rest, const uint32_t *chunk_tokens,
				   uint64_t time)
{
	struct trace_span span = *rest;

	if (span.tokens.tick < span.tick_end && span.tick_end[-1].time >= time) {
		for (span.tick_end = span.tokens.tick; span.tick_end->time < time;)
			span.tick_end++;
		span.tokens.end = chunk_tokens + span.tick_end->index;
	}
	if (span.item < span.item_end && span.item_end[-1].branch.time >= time) {
		for (span.item_end = span.item; span.item_end->branch.time < time;)
			span.item_end++;
		span.tokens.end = min(span.tokens.end, chunk_tokens + span.item_end->index);
	}
	rest->tokens.next = span.tokens.end;
	rest->tokens.tick = span.tick_end;
	rest->item = span.item_end;
	return span;
}

/* Delivers what the stream's chunk has before @time. */
static int deliver(struct streams *streams, struct trace_stream *stream, uint64_t time)
{
	struct trace_span span;

	if (span__is_empty(&stream->rest))
		return 0;
	span = span__cut(&stream->rest, stream->segments->chunk.tokens, time);
	if (span__is_empty(&span))
		return 0;
	stream->outside_program = span.tokens.end[-1] == TOKEN_ITEM &&
				  (span.item_end[-1].branch.flags & BRANCH_TRACE_END);
	return streams->sink->span(streams->sink, stream, &span);
}

static int resume(struct streams *streams, struct trace_stream *stream, uint64_t time,
		  uint64_t horizon)
{
	struct aux_source source;

	if (!stream->segments) {
		aux_source__init(&source, streams->recording, stream->buffers, stream->buffer_count,
				 streams->pool.format->snapshots);
		stream->segments = segments__new(&streams->pool, &source);
	}
	stream->thread = streams->sink->thread(streams->sink, stream);
	if (!stream->segments || !stream->thread)
		return -ENOMEM;
	/* Any record may tell which process such a thread is in, and so change its maps. */
	stream->horizon = stream->thread->pid == NO_PID ? time : horizon;
	stream->state = STREAM_BUSY;
	return 0;
}

static void pause_stream(struct trace_stream *stream)
{
	if (stream->segments->time == END_OF_TIME) {
		segments__delete(stream->segments);
		stream->segments = NULL;
		stream->state = STREAM_ENDED;
	} else {
		segments__pause(stream->segments);
		stream->state = STREAM_PAUSED;
	}
}

/* Replaces the stream's chunk, which has been delivered, with the next. */
static int fetch_chunk(struct streams *streams, struct trace_stream *stream)
{
	struct segments *segments = stream->segments;
	const struct trace_chunk *chunk = &segments->chunk;
	uint64_t consumed_before = segments->consumed;
	int err;

	assert(stream->state == STREAM_BUSY && span__is_empty(&stream->rest));
	err = segments__next_chunk(segments, stream->thread, stream->horizon);
	if (err)
		return err;
	stream->rest = (struct trace_span){
		.tokens = { .next = chunk->tokens,
			    .end = chunk->tokens + chunk->token_count,
			    .tick = chunk->ticks },
		.tick_end = chunk->ticks + chunk->tick_count,
		.item = chunk->items,
		.item_end = chunk->items + chunk->item_count,
	};
	streams->edge_count = edge_table__count(streams__edges(streams));
	streams->bytes_done += segments->consumed - consumed_before;
	return interrupted() ? -EINTR : 0;
}

/* A decoder is large, and most threads of a long recording are far from their turn. */
static void set_aside(struct streams *streams, struct trace_stream *stream)
{
	streams->bytes_done -= stream->segments->consumed;
	segments__delete(stream->segments);
	stream->segments = NULL;
	stream->state = STREAM_NOT_DUE;
}

/* The first stream's tokens before this time precede @time, and every other stream. */
static uint64_t end_of_turn(const struct streams *streams, uint64_t time)
{
	const struct heap_entry *first = heap__first(&streams->heap);
	const struct heap_entry *second = heap__second(&streams->heap);

	if (!second)
		return time;
	return min(second->key + (first->tiebreak < second->tiebreak), time);
}

/* Delivers some of the stream that comes first. @next_time gets its new key. */
static int take_turn(struct streams *streams, struct trace_stream *stream, uint64_t time,
		     uint64_t horizon, uint64_t *next_time)
{
	bool is_unread = stream->state == STREAM_UNREAD;
	int err = stream->state == STREAM_BUSY ? 0 : resume(streams, stream, time, horizon);

	if (!err && span__is_empty(&stream->rest))
		err = fetch_chunk(streams, stream);
	if (!err)
		err = deliver(streams, stream, end_of_turn(streams, time));
	if (err)
		return err;
	if (!span__is_empty(&stream->rest)) {
		*next_time = span__time(&stream->rest);
		return 0;
	}
	*next_time = stream->segments->time;
	if (*next_time < stream->horizon)
		return 0;
	if (is_unread && !stream->segments->chunk.token_count && *next_time != END_OF_TIME)
		set_aside(streams, stream);
	else
		pause_stream(stream);
	return 0;
}

int streams__deliver_until(struct streams *streams, uint64_t time, uint64_t horizon)
{
	const struct heap_entry *first;

	while ((first = heap__first(&streams->heap)) && first->key < time) {
		struct trace_stream *stream = first->sequence;
		uint64_t next_time = END_OF_TIME;
		int err = 0;

		if (stream->state != STREAM_ENDED)
			err = take_turn(streams, stream, time, max(time, horizon), &next_time);
		if (err)
			return err;
		if (next_time == END_OF_TIME)
			heap__pop(&streams->heap);
		else
			heap__update_first(&streams->heap, next_time, first->tiebreak);
	}
	return streams->sink->end(streams->sink);
}

void streams__stop_decoding(struct streams *streams)
{
	decode_pool__finish_all(&streams->pool.decoders);
}

bool streams__hold_no_edges(const struct streams *streams)
{
	vector__for_each(stream, &streams->all)
		if (stream->state == STREAM_BUSY &&
		    (stream->segments->time < stream->horizon ||
		     stream->rest.tokens.tick < stream->rest.tick_end))
			return false;
	return true;
}

/* Delivers all that the stream's decoders give before they reach their horizon. */
static int deliver_to_horizon(struct streams *streams, struct trace_stream *stream)
{
	const struct segments *segments = stream->segments;
	int err = deliver(streams, stream, END_OF_TIME);

	while (!err && segments->time < stream->horizon && !segments->at_exec)
		err = fetch_chunk(streams, stream) ?: deliver(streams, stream, END_OF_TIME);
	if (err)
		return err;
	pause_stream(stream);
	return streams->sink->end(streams->sink);
}

/*
 * Delivers a thread's stream to its end, or to its next exec, whatever the times.
 * Its key in the heap is then too early, which is corrected when it comes first.
 */
static int catch_up(struct streams *streams, int32_t tid, bool to_exec)
{
	struct trace_stream *stream = hash__find(&streams->by_tid, tid, 0);
	int err;

	while (stream && stream->state == STREAM_ENDED)
		stream = stream->next_of_tid;
	if (!stream || streams->pool.format->has_time)
		return 0;
	/* The software engine ends a buffer at each exec, so that part has been delivered. */
	if (to_exec && streams->by_engine && stream->outside_program)
		return 0;
	err = stream->state == STREAM_BUSY ? deliver_to_horizon(streams, stream) : 0;
	if (err || stream->state == STREAM_ENDED)
		return err;
	err = resume(streams, stream, END_OF_TIME, END_OF_TIME);
	if (err)
		return err;
	segments__stop_at_exec(stream->segments, to_exec);
	return deliver_to_horizon(streams, stream);
}

int streams__thread_exits(struct streams *streams, int32_t tid)
{
	return catch_up(streams, tid, false);
}

int streams__thread_execs(struct streams *streams, int32_t tid)
{
	const struct trace_format *format = streams->pool.format;

	/* A snapshot most likely holds nothing from before the exec. */
	if (format->type != AUXTRACE_INTEL_BTS || format->snapshots)
		return 0;
	return catch_up(streams, tid, true);
}

/* A queue of buffers may be used for one thread after another. Each gets its own stream. */
static int split_queue(struct streams *streams, const struct aux_queue *queue)
{
	for (size_t start = 0, end = 0; start < queue->count; start = end) {
		const struct aux_buffer *first = &queue->buffers[start];

		while (end < queue->count && queue->buffers[end].tid == first->tid)
			end++;
		if (vector__push(&streams->all,
				 (struct trace_stream){ .tid = first->tid,
							.cpu = first->cpu,
							.buffers = first,
							.buffer_count = end - start }))
			return -ENOMEM;
	}
	return 0;
}

static int add_to_heap(struct streams *streams, size_t index)
{
	struct trace_stream *stream = &streams->all.items[index];
	uint64_t time = trace_config__start_time(&streams->pool.format->config);

	if (heap__push(&streams->heap, (struct heap_entry){ time, index, stream }))
		return -ENOMEM;
	stream->next_of_tid = hash__find(&streams->by_tid, stream->tid, 0);
	return stream->cpu == NO_CPU ? hash__put(&streams->by_tid, stream->tid, 0, stream) : 0;
}

int streams__init(struct streams *streams, const struct recording *recording,
		  const struct trace_format *format, unsigned int jobs)
{
	const struct recording_info *info = recording__info(recording);
	int err = decode_pool__init(&streams->pool.decoders, jobs - 1);

	streams->recording = recording;
	streams->by_engine = recording__note(recording, NOTE_ENGINE);
	streams->pool.format = format;
	for (size_t i = 0; !err && format->type && i < info->aux_queue_count; i++)
		err = split_queue(streams, &info->aux_queues[i]);
	/* Backwards, so that each list of streams with the same tid ends up in order. */
	for (size_t i = streams->all.count; !err && i--;)
		err = add_to_heap(streams, i);
	return err;
}

void streams__free(struct streams *streams)
{
	decode_pool__free(&streams->pool.decoders);
	vector__for_each(stream, &streams->all)
		segments__delete(stream->segments);
	vector__free(&streams->all);
	heap__free(&streams->heap);
	hash__free(&streams->by_tid);
}
