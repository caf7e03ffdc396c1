// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A decoder that starts in the middle of a trace lacks what came before. But it learns
 * quickly, so it starts a little early and drops its first output:
 *
 *	first segment	=================|
 *	second segment		 PSB ....|===============|
 *	third segment			 ^	 PSB ....|=========
 *					 a join
 *
 * At a join, the state of the decoder that stops is compared with the state that the next
 * one had there. If they are equal, so is all their further output, and the next takes over.
 * If not, its work is dropped, and the first goes on. So the cuts never change the result.
 */
#include "session/segments.h"

#include <assert.h>
#include <stdlib.h>

/* Chunks start small, since many streams soon reach their horizon, and double as they fill. */
#define MIN_CHUNK_TOKENS (1 << 12)
#define USUAL_CHUNK_TOKENS (1 << 16)
/* A segment should fit one chunk, and be much longer than the way between two PSBs. */
#define MAX_CHUNK_TOKENS (1 << 18)
/* For all streams together. */
#define MAX_TOKENS (8 * MAX_CHUNK_TOKENS)
/* One thread delivers what all workers decode, so more would only wait. */
#define MAX_LATER_SEGMENTS 6

#define WARM_UP_SIZE 1024
/* A segment must be longer than what a decoder reads ahead. */
#define MIN_SEGMENT_SIZE (40 << 10)
#define MAX_SEGMENT_SIZE (64 << 20)
/* The share of a chunk that a segment is meant to fill. */
#define PLANNED_FILL 0.7
#define MAX_FAILED_JOINS 4
#define WAITS_BEFORE_SPLIT 3
/* With this many workers there are cores to spare, so a long stream is cut without delay. */
#define SPARE_WORKERS 4

struct segment {
	struct decode_job job;
	bool has_output; /* the job has been started, and its chunk has not been taken */
	uint64_t end; /* a copy of its decoder's stop_at, which may be read while the job works */
	struct segment *next;
};

static void delete_segment(struct segment_pool *pool, struct segment *segment)
{
	decode_pool__finish(&pool->decoders, &segment->job);
	trace_chunk__free(&segment->job.chunk);
	free(segment->job.decoder);
	free(segment);
}

static void set_end(struct segment *segment, uint64_t end)
{
	segment->end = segment->job.decoder->stop_at = end;
}

struct segments *segments__new(struct segment_pool *pool, const struct aux_source *source)
{
	struct segments *segments = malloc(sizeof(*segments));
	struct segment *first = calloc(1, sizeof(*first));

	if (first) {
		first->job.source = *source;
		if (pool->format->type == AUXTRACE_INTEL_PT)
			first->job.decoder = pt_decoder__new(&first->job.source.source,
							     &pool->format->config);
		else
			first->job.decoder = bts_decoder__new(&first->job.source.source,
							      &pool->format->config);
	}
	if (!segments || !first || !first->job.decoder) {
		free(segments);
		if (first)
			delete_segment(pool, first);
		return NULL;
	}
	set_end(first, UINT64_MAX);
	*segments = (struct segments){ .pool = pool,
				       .first = first,
				       .time = first->job.decoder->time,
				       .token_limit = MIN_CHUNK_TOKENS };
	return segments;
}

/* The first segment takes on the part of the second. */
static void drop_second(struct segments *segments)
{
	struct segment *first = segments->first, *second = first->next;

	first->next = second->next;
	set_end(first, second->end);
	segments->pool->later_count--;
	delete_segment(segments->pool, second);
}

static void drop_later(struct segments *segments)
{
	while (segments->first->next)
		drop_second(segments);
	set_end(segments->first, UINT64_MAX);
}

void segments__pause(struct segments *segments)
{
	assert(!segments->first->has_output && !segments->first->next);
	trace_chunk__free(&segments->chunk);
	trace_chunk__free(&segments->first->job.chunk);
	segments->pool->busy_streams -= segments->is_busy;
	segments->is_busy = false;
	segments->token_limit = max(segments->token_limit / 4, MIN_CHUNK_TOKENS);
	segments->wanted_later = segments->failed_joins = segments->waits = 0;
}

void segments__delete(struct segments *segments)
{
	if (!segments)
		return;
	decode_pool__finish(&segments->pool->decoders, &segments->first->job);
	segments->first->has_output = false;
	drop_later(segments);
	segments__pause(segments);
	delete_segment(segments->pool, segments->first);
	free(segments);
}

void segments__stop_at_exec(struct segments *segments, bool stops)
{
	assert(!segments->first->has_output);
	segments->first->job.decoder->stop_at_exec = stops;
	segments->at_exec = false;
}

static int start_job(struct segments *segments, struct segment *segment,
		     const struct thread *thread, uint64_t horizon, bool on_worker)
{
	struct decode_pool *decoders = &segments->pool->decoders;
	int err = trace_chunk__reset(&segment->job.chunk, segments->token_limit);

	if (err)
		return err;
	segment->job.thread = thread;
	segment->job.horizon = horizon;
	segment->has_output = true;
	if (on_worker)
		decode_pool__submit(decoders, &segment->job);
	else
		decode_pool__decode(decoders, &segment->job);
	return 0;
}

/* Having to wait again and again shows that more of the decoding should be done at once. */
static void wait_for(struct segments *segments, struct segment *segment)
{
	struct decode_pool *decoders = &segments->pool->decoders;

	segments->waits = decode_pool__is_done(decoders, &segment->job) ? 0 : segments->waits + 1;
	if (segments->token_limit >= USUAL_CHUNK_TOKENS &&
	    (segments->waits >= WAITS_BEFORE_SPLIT || decoders->worker_count >= SPARE_WORKERS))
		segments->wanted_later = min(segments->wanted_later + 1,
					     decoders->worker_count + 1);
	decode_pool__finish(decoders, &segment->job);
}

/* The first segment has reached its end. */
static void join(struct segments *segments)
{
	struct segment *first = segments->first, *second = first->next;
	struct decoder_state state;

	if (!second || !second->has_output) {
		drop_later(segments);
		return;
	}
	wait_for(segments, second);
	first->job.decoder->save_state(first->job.decoder, &state);
	if (second->job.err || !decoder_state__equals(&state, &second->job.warm_state)) {
		drop_second(segments);
		segments->failed_joins++;
		return;
	}
	segments->first = second;
	segments->failed_joins = 0;
	segments->pool->later_count--;
	delete_segment(segments->pool, first);
}

/* A segment that starts at or after @offset; NULL if there is no such place, or no memory. */
static struct segment *split_at(struct segments *segments, uint64_t offset)
{
	const struct decode_job *first = &segments->first->job;
	struct segment *segment = calloc(1, sizeof(*segment));

	if (!segment)
		return NULL;
	segment->job.source = first->source;
	if (aux_source__skip(&segment->job.source, offset))
		segment->job.decoder = first->decoder->split(first->decoder,
							     &segment->job.source.source);
	if (!segment->job.decoder) {
		free(segment);
		return NULL;
	}
	segment->job.warm_up_end = segment->job.decoder->consumed + WARM_UP_SIZE;
	return segment;
}

static bool wants_segment(const struct segments *segments, size_t later)
{
	const struct segment_pool *pool = segments->pool;

	return later < segments->wanted_later && pool->later_count < MAX_LATER_SEGMENTS &&
	       segments->failed_joins < MAX_FAILED_JOINS && !pool->format->snapshots &&
	       !segments->first->job.decoder->stop_at_exec;
}

/*
 * A job's end is fixed when it starts. So the last segment is made beforehand, to tell where
 * the one before it ends, and is itself started only once there is another.
 */
static int add_segments(struct segments *segments, uint64_t size, const struct thread *thread,
			uint64_t horizon)
{
	struct segment *before = NULL, *last = segments->first;
	size_t later = 0;

	for (; last->next; before = last, last = last->next)
		later += !!before;
	while (wants_segment(segments, later)) {
		uint64_t start = before ? before->end : segments->consumed;
		int err;

		last->next = split_at(segments, start + size);
		if (!last->next) {
			segments->failed_joins = MAX_FAILED_JOINS;
			break;
		}
		segments->pool->later_count++;
		set_end(last->next, UINT64_MAX);
		set_end(last, last->next->job.warm_up_end);
		err = before ? start_job(segments, last, thread, horizon, true) : 0;
		if (err)
			return err;
		later += !!before;
		before = last;
		last = last->next;
	}
	return 0;
}

/* The bytes of trace for a segment, judging by the chunk that came from the last @consumed. */
static uint64_t segment_size(const struct segments *segments, uint64_t consumed)
{
	double fill = trace_chunk__fill(&segments->chunk) * segments->chunk.token_limit /
		      segments->token_limit;
	double size = (double)consumed * PLANNED_FILL / max(fill, 1e-3);

	return (uint64_t)max(min(size, MAX_SEGMENT_SIZE), MIN_SEGMENT_SIZE);
}

static int decode_ahead(struct segments *segments, uint64_t consumed, const struct thread *thread,
			uint64_t horizon)
{
	struct segment *first = segments->first;
	int err = add_segments(segments, segment_size(segments, consumed), thread, horizon);

	if (err || first->job.decoder->stopped)
		return err;
	return start_job(segments, first, thread, horizon, true);
}

static void take_chunk(struct segments *segments)
{
	struct segment *first = segments->first;
	struct trace_chunk spent = segments->chunk;
	uint32_t most = segments->wanted_later ? MAX_CHUNK_TOKENS : USUAL_CHUNK_TOKENS;
	uint32_t share = MAX_TOKENS / segments->pool->busy_streams;

	segments->chunk = first->job.chunk;
	segments->time = first->job.decoder->time;
	segments->consumed = first->job.decoder->consumed;
	first->job.chunk = spent;
	first->has_output = false;
	if ((trace_chunk__is_full(&segments->chunk) || segments->wanted_later) &&
	    segments->token_limit < min(share, most))
		segments->token_limit *= 2;
}

int segments__next_chunk(struct segments *segments, const struct thread *thread, uint64_t horizon)
{
	uint64_t consumed_before = segments->consumed;
	struct segment *first = segments->first;
	bool awaits_exec = !first->has_output && first->job.decoder->stop_at_exec;
	int err = 0;

	segments->pool->busy_streams += !segments->is_busy;
	segments->is_busy = true;
	if (!first->has_output && first->job.decoder->stopped)
		join(segments);
	first = segments->first;
	if (first->has_output)
		wait_for(segments, first);
	else
		err = start_job(segments, first, thread, horizon, false);
	if (err || first->job.err)
		return err ?: first->job.err;
	take_chunk(segments);
	segments->at_exec = awaits_exec && !first->job.decoder->stop_at_exec;

	if (segments->time >= horizon) {
		drop_later(segments);
		return 0;
	}
	if (awaits_exec || !segments->pool->decoders.worker_count)
		return 0;
	return decode_ahead(segments, segments->consumed - consumed_before, thread, horizon);
}
