// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/software/encoder.h"

#include "record/software/packer.h"

/* BTS has one time for each buffer. One that is older than this ends when the thread resumes. */
#define BTS_BUFFER_NS 20000

static bool is_bts(const struct encoder *encoder)
{
	return encoder->walk_output == WALK_TO_BTS;
}

/* With branch=0, the trace holds only time and PTWRITE. */
static bool has_flow(const struct encoder *encoder)
{
	return encoder->buffer.output->event->branches;
}

static bool packs_ring(const struct encoder *encoder)
{
	return encoder->buffer.output->packs_rings;
}

static bool walks_ring(const struct encoder *encoder)
{
	return encoder->buffer.output->flight && !packs_ring(encoder);
}

static bool always_walks(const struct encoder *encoder)
{
	return is_bts(encoder) || walks_ring(encoder);
}

int encoder__init(struct encoder *encoder, const struct encoder_setup *setup)
{
	const struct output *output = setup->output;

	*encoder = (struct encoder){
		.pt.buffer = &encoder->buffer,
		.walker = { .graph.files = setup->code, .clock = setup->clock, .pt = &encoder->pt },
		.backlog.total_size = setup->backlog_size,
	};
	if (output->event->type == AUXTRACE_INTEL_BTS)
		encoder->walk_output = WALK_TO_BTS;
	else if (output->flight && !output->packs_rings && output->event->branches)
		encoder->walk_output = WALK_TO_PT;
	if (trace_buffer__init(&encoder->buffer, setup->output, setup->tid))
		return -ENOMEM;
	encoder->walks = always_walks(encoder);
	return 0;
}

static uint64_t sync_ip(const struct encoder *encoder)
{
	return encoder->enabled && has_flow(encoder) ? encoder->ip : 0;
}

/* Call it before writing PT. The flight recorder may drop all chunks before this one. */
static void reserve(struct encoder *encoder)
{
	trace_buffer__reserve(&encoder->buffer);
	if (walks_ring(encoder) && !is_bts(encoder) && trace_buffer__is_empty(&encoder->buffer))
		pt_writer__sync(&encoder->pt, sync_ip(encoder));
}

static void sync_here(struct encoder *encoder)
{
	trace_buffer__reserve(&encoder->buffer);
	pt_writer__sync(&encoder->pt, sync_ip(encoder));
}

/* Direct branches leave no packet, so only a sync says how far they have led. */
static void settle(struct encoder *encoder)
{
	if (!pt_writer__is_synced_at(&encoder->pt, sync_ip(encoder)))
		sync_here(encoder);
}

static void put_time(struct encoder *encoder, uint64_t time)
{
	trace_buffer__set_time(&encoder->buffer, time);
	if (is_bts(encoder))
		return;
	reserve(encoder);
	if (pt_writer__sync_is_due(&encoder->pt))
		sync_here(encoder);
	else
		pt_writer__time(&encoder->pt);
}

static void enable(struct encoder *encoder)
{
	if (is_bts(encoder)) {
		trace_buffer__put_bts(&encoder->buffer, (struct bts_record){ 0, encoder->ip, 0 });
	} else if (has_flow(encoder)) {
		reserve(encoder);
		pt_writer__ip(&encoder->pt, PT_TIP_PGE, encoder->ip);
	}
	encoder->enabled = true;
}

/* If @interrupted, the instruction at encoder->ip does not run. Else it enters the kernel. */
static void disable(struct encoder *encoder, bool interrupted)
{
	if (!encoder->enabled)
		return;
	if (is_bts(encoder)) {
		trace_buffer__put_bts(&encoder->buffer,
				      (struct bts_record){ encoder->ip, 0,
							   interrupted ? BTS_INTERRUPTED : 0 });
	} else if (has_flow(encoder)) {
		reserve(encoder);
		if (interrupted)
			pt_writer__ip(&encoder->pt, PT_FUP, encoder->ip);
		pt_writer__disable(&encoder->pt);
	}
	encoder->enabled = false;
}

/* If the walker writes the trace, that pauses until the next message. */
static void check_walker(struct encoder *encoder)
{
	if (likely(!encoder->walker.lost_at))
		return;
	encoder->gap = UNTRACED_UNKNOWN_CODE;
	if (encoder->walk_output != WALK_SILENTLY) {
		encoder->ip = encoder->walker.lost_at;
		disable(encoder, true);
	}
	encoder->walker.lost_at = 0;
}

void encoder__restart(struct encoder *encoder)
{
	encoder->inside = encoder->enabled = false;
	encoder->walks = always_walks(encoder);
	backlog__clear(&encoder->backlog);
	walker__reset(&encoder->walker);
}

void encoder__finish(struct encoder *encoder)
{
	encoder__restart(encoder);
	trace_buffer__finish(&encoder->buffer);
}

int encoder__start_counting(struct encoder *encoder)
{
	int err = encoder->walks ? 0 : backlog__replay(&encoder->backlog, &encoder->walker);

	encoder->walks = true;
	check_walker(encoder);
	return err;
}

void encoder__reload_code(struct encoder *encoder, const struct engine_mapping *mapping,
			  bool replaces)
{
	if (replaces && !encoder->walks)
		backlog__drop(&encoder->backlog, &encoder->walker);
	code_graph__reload(&encoder->walker.graph, mapping->start, mapping->size);
}

static void walk_entries(struct encoder *encoder, struct log_bytes *bytes)
{
	reserve(encoder);
	if (encoder->walk_output == WALK_TO_PT && pt_writer__sync_is_due(&encoder->pt))
		sync_here(encoder);
	walker__follow(&encoder->walker, bytes, encoder->walk_output);
	if (encoder->walker.node)
		encoder->ip = encoder->walker.node->start;
}

static void pack_entries(struct encoder *encoder, struct log_bytes *bytes)
{
	struct log_bytes packed = *bytes;
	struct pt_writer before;
	uint8_t *start;

	reserve(encoder);
	before = encoder->pt;
	start = encoder->buffer.next;
	packer__pack(&encoder->pt, encoder->walker.clock, bytes);
	packed.end = bytes->at;
	if (!has_flow(encoder)) {
		encoder->pt = before;
		encoder->buffer.next = start;
	}
	if (encoder->walks) {
		uint64_t branches = encoder->walker.branches;

		walker__follow(&encoder->walker, &packed, WALK_SILENTLY);
		encoder->buffer.branches += encoder->walker.branches - branches;
	} else {
		if (packs_ring(encoder))
			encoder->buffer.branches += log_bytes__least_branches(packed);
		backlog__add_entries(&encoder->backlog, &encoder->walker, packed);
	}
}

int encoder__take_entries(struct encoder *encoder, struct log_bytes *bytes)
{
	while (bytes->at < bytes->end && *bytes->at != LOG_MESSAGE) {
		const uint8_t *start = bytes->at;

		if (!encoder->inside)
			return -EPROTO;
		encoder->in_endless_loop = false;
		if (encoder->walk_output == WALK_SILENTLY)
			pack_entries(encoder, bytes);
		else
			walk_entries(encoder, bytes);
		check_walker(encoder);
		if (bytes->at == start)
			return -EPROTO;
	}
	return 0;
}

/*
 * Recursion with no condition leaves no packet, and a decoder would take the stack
 * overflow for a fault in the first call. So a sync on each side of the call marks each
 * round. The stack bounds their number, but nothing bounds the rounds of a loop.
 */
static bool is_uncounted_round(const struct encoder *encoder, const struct engine_message *message)
{
	return message->type == ENGINE_ROUND && !is_bts(encoder) &&
	       (!message->number || message->address == message->value);
}

/*
 * Without the walker, the thread's place is known only at a message, so a chunk that a decoder
 * can start at begins here.
 */
static void renew_packed_chunk(struct encoder *encoder)
{
	struct trace_buffer *buffer = &encoder->buffer;

	if (buffer->continues || buffer->branches >= buffer->output->branches_per_chunk)
		trace_buffer__cut(buffer);
	if (trace_buffer__is_empty(buffer)) {
		buffer->continues = false;
		sync_here(encoder);
	}
}

int encoder__arrive(struct encoder *encoder, const struct message *message)
{
	const struct engine_message *header = &message->header;
	enum walk_output output = encoder->walk_output;
	int err;

	if (header->type == ENGINE_RESUME ? encoder->inside : !encoder->inside)
		return header->type <= ENGINE_ROUND && header->type != ENGINE_INTERRUPT ? -EPROTO :
											  0;
	/* Rounds that the trace lacks must not push what it has out of the flight recorder. */
	if (is_uncounted_round(encoder, header))
		output = WALK_SILENTLY;
	if (output == WALK_TO_PT)
		reserve(encoder);
	if (encoder->walks)
		err = walker__take_message(&encoder->walker, message, output);
	else
		err = backlog__add_message(&encoder->backlog, &encoder->walker, message);
	check_walker(encoder);

	encoder->ip = header->address;
	if (packs_ring(encoder))
		renew_packed_chunk(encoder);
	if (encoder->inside && !encoder->enabled)
		enable(encoder);
	return err;
}

static void put_round(struct encoder *encoder, const struct engine_message *message, uint64_t time)
{
	if (is_bts(encoder) || !has_flow(encoder)) {
		trace_buffer__set_time(&encoder->buffer, time);
		encoder->ip = message->value;
	} else if (!is_uncounted_round(encoder, message)) {
		trace_buffer__set_time(&encoder->buffer, time);
		sync_here(encoder);
		encoder->ip = message->value;
		sync_here(encoder);
	} else if (!encoder->in_endless_loop) {
		encoder->in_endless_loop = true;
		encoder->gap = UNTRACED_ROUNDS;
	}
}

void encoder__act(struct encoder *encoder, const struct engine_message *message, uint64_t time)
{
	switch (message->type) {
	case ENGINE_RESUME:
		if (is_bts(encoder) && time > encoder->buffer.opened_at + BTS_BUFFER_NS)
			trace_buffer__cut(&encoder->buffer);
		put_time(encoder, time);
		encoder->inside = true;
		encoder->in_endless_loop = false;
		enable(encoder);
		break;
	case ENGINE_AT:
		if (!encoder->in_endless_loop)
			put_time(encoder, time);
		break;
	case ENGINE_SYSCALL:
	case ENGINE_INTERRUPT:
		put_time(encoder, time);
		disable(encoder, message->type == ENGINE_INTERRUPT);
		encoder->inside = false;
		break;
	case ENGINE_ROUND:
		put_round(encoder, message, time);
		break;
	case ENGINE_PTWRITE:
		if (!encoder->buffer.output->event->ptwrites)
			break;
		put_time(encoder, time);
		pt_writer__ptwrite(&encoder->pt, message->address, message->value, message->number);
		break;
	default:
		break;
	}
}

uint64_t encoder__split(struct encoder *encoder, uint64_t time)
{
	bool syncs = !is_bts(encoder) && sync_ip(encoder);

	time = max(time, encoder->buffer.time + 1);
	if (is_bts(encoder))
		trace_buffer__cut(&encoder->buffer);
	if (syncs)
		settle(encoder);
	encoder->buffer.time = time + 1;
	/* A plain timestamp would not apply to the direct branches that come first. */
	if (syncs)
		sync_here(encoder);
	return time;
}
