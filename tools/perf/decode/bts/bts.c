// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * BTS has a record, with source and target, for every taken branch. So the code from
 * one record's target to the next one's source is straight: no branch in it was taken.
 * Walking that code gives the instruction count and the kind of the branch, and shows
 * where records are missing.
 *
 * When only user space is traced, the CPU writes no record on entering the kernel. It
 * does write one on the way back, with a kernel address as its source.
 */
#include <stdlib.h>
#include <string.h>

#include "abi/bts.h"
#include "decode/flow.h"
#include "decode/window.h"

/* More straight code than this between two branches is taken for a gap. */
#define MAX_STRAIGHT_BYTES (16 << 20)

/* A new field belongs in save_state() too. */
struct bts_decoder {
	struct flow flow;
	bool stopped_at_exec; /* decode() paused for an exec just before the next record */
	bool in_unreadable_code; /* FAULT_NO_CODE has been reported since the last readable branch */
	uint64_t before_signal; /* the last ip known before the kernel started a handler */
	uint64_t first_ip; /* the first target in user space; 0 until there is one */
	uint64_t branch_target; /* from which the flow has come straight, in this decode(); or 0 */
	struct window window;
};

static bool can_fall_through(const struct block *block)
{
	return !block->flags || (block->flags & BRANCH_CONDITIONAL) ||
	       ((block->flags & BRANCH_CALL) &&
		(block->flags & (BRANCH_SYSCALL | BRANCH_INTERRUPT)));
}

static bool is_ahead(const struct flow *flow, uint64_t ip)
{
	return flow->has_ip && ip - flow->at.ip < MAX_STRAIGHT_BYTES;
}

static void restart_at(struct bts_decoder *bts, uint64_t ip)
{
	struct flow *flow = &bts->flow;

	if (flow->has_ip && !bts->in_unreadable_code) {
		bool has_code = flow__block(flow, flow->at.ip)->size;

		flow__fault(flow, has_code ? FAULT_LOST_DATA : FAULT_NO_CODE, flow->at.ip);
		bts->in_unreadable_code = !has_code;
	}
	flow->at.ip = ip;
	flow->at.code = (struct straight_code){ 0 };
	flow->has_ip = true;
	bts->branch_target = 0;
}

static void take_unreadable_branch(struct bts_decoder *bts, const struct bts_record *record)
{
	struct flow *flow = &bts->flow;

	if (!bts->in_unreadable_code)
		flow__event(flow, ITEM_FAULT, FAULT_NO_CODE, record->from);
	flow->at.traits |= TRAIT_AFTER_NO_CODE;
	flow__implicit_branch(flow, record->from, record->to,
			      record->to ? 0 : BRANCH | BRANCH_TRACE_END);
	bts->in_unreadable_code = !flow__block(flow, record->to)->size;
}

/* The flow has reached the record's source, but that instruction was not executed. */
static void take_interrupt(struct flow *flow, const struct bts_record *record)
{
	flow__implicit_branch(flow, record->from, record->to,
			      record->to ? BRANCH | BRANCH_CALL | BRANCH_ASYNC | BRANCH_INTERRUPT :
					   BRANCH | BRANCH_TRACE_END);
}

static bool is_interrupt(const struct bts_record *record, const struct block *block, uint64_t ip)
{
	if (!record->to && (record->flags & BTS_INTERRUPTED))
		return true;
	if (!block->flags || record->from != ip + block->size - block->last_length)
		return true;
	return is_kernel_address(record->to) && !is_kernel_address(record->from) &&
	       !(block->flags & BRANCH_SYSCALL);
}

/* The edge of a record depends on the target of the record before, @start. */
static struct memo_key record_key(uint64_t start, const struct bts_record *record)
{
	return (struct memo_key){ record->from, record->to, start };
}

static void take_branch(struct bts_decoder *bts, const struct block *block,
			const struct bts_record *record)
{
	bool ends = !record->to && (block->flags & (BRANCH_SYSCALL | BRANCH_INTERRUPT));
	struct memo_slot slot = { .key = record_key(bts->branch_target, record) };

	slot.edge = flow__branch(&bts->flow, block, record->to,
				 ends ? BRANCH | BRANCH_TRACE_END : block->flags);
	bts->in_unreadable_code = false;
	/* If memory runs out, the record takes this way again. */
	if (slot.edge && bts->branch_target && record->to)
		memo__put(&bts->flow.workspace->graph->targets, slot);
}

/* Moves one block towards the record's source. Returns true once the branch has been taken. */
static bool approach(struct bts_decoder *bts, const struct bts_record *record)
{
	struct flow *flow = &bts->flow;
	const struct block *block = flow__block(flow, flow->at.ip);

	if (likely(is_ahead(flow, record->from))) {
		if (record->from - flow->at.ip >= block->size) {
			if (likely(block->size && can_fall_through(block))) {
				flow__fall_through(flow, block);
				return false;
			}
		} else if (likely(!is_interrupt(record, block, flow->at.ip))) {
			take_branch(bts, block, record);
			return true;
		} else if (flow__advance_to(flow, block, record->from)) {
			take_interrupt(flow, record);
			return true;
		}
		if (record->from == flow->at.ip) {
			if (!record->to && (record->flags & BTS_INTERRUPTED))
				take_interrupt(flow, record);
			else
				take_unreadable_branch(bts, record);
			return true;
		}
	}
	restart_at(bts, record->from);
	return false;
}

/* Counts the straight code from @start to @end, if that is what lies between them. */
static bool count_straight(struct flow *flow, uint64_t start, uint64_t end)
{
	struct trace_config unsampled = { 0 };
	struct flow trial = {
		.config = &unsampled, .workspace = flow->workspace, .at.ip = start, .has_ip = start
	};

	while (trial.at.ip != end) {
		const struct block *block = flow__block(flow, trial.at.ip);

		if (!is_ahead(&trial, end) || !block->size)
			return false;
		if (end - trial.at.ip < block->size) {
			if (!flow__advance_to(&trial, block, end))
				return false;
		} else if (can_fall_through(block)) {
			flow__fall_through(&trial, block);
		} else {
			return false;
		}
	}
	flow->at.insns += trial.at.insns;
	flow->at.code = trial.at.code;
	return true;
}

/*
 * The kernel was not traced, and now returns to user space: to where the thread left it,
 * to a signal handler, or to where the thread was before a handler.
 */
static void return_from_kernel(struct bts_decoder *bts, const struct bts_record *record)
{
	struct flow *flow = &bts->flow;
	uint16_t flags = flow__block(flow, record->from)->flags;

	if (flow->has_ip && !count_straight(flow, flow->at.ip, record->to) &&
	    !count_straight(flow, bts->before_signal, record->to))
		bts->before_signal = flow->at.ip;
	flow__implicit_branch(flow, record->from, record->to, flags);
}

/* Without address randomization, every program starts where the first one did. */
static bool starts_new_program(struct bts_decoder *bts, const struct bts_record *record)
{
	bool from_kernel = !record->from || is_kernel_address(record->from);

	if (!record->to || is_kernel_address(record->to) || bts->stopped_at_exec)
		return false;
	return (!record->from && (record->flags & BTS_NEW_PROGRAM)) ||
	       (from_kernel && record->to == bts->first_ip) ||
	       !flow__block(&bts->flow, record->to)->start.symbol;
}

/* Returns true once the record is used up. */
static bool follow(struct bts_decoder *bts, const struct bts_record *record)
{
	struct flow *flow = &bts->flow;

	if (unlikely(!record->from)) {
		if (!record->to)
			return true;
		flow__begin(flow, record->to);
	} else if (unlikely(is_kernel_address(record->from)) && record->to &&
		   !is_kernel_address(record->to) && !is_kernel_address(flow->at.ip)) {
		return_from_kernel(bts, record);
	} else if (!approach(bts, record)) {
		return false;
	}
	flow->has_ip = record->to;
	if (unlikely(!bts->first_ip) && !is_kernel_address(record->to))
		bts->first_ip = record->to;
	return true;
}

static int refill(struct bts_decoder *bts)
{
	struct window *window = &bts->window;
	int err = window__refill(window);

	if (err)
		return err;
	if (!window->piece.size) {
		bts->flow.decoder.time = END_OF_TIME;
	} else if (window->piece.starts_buffer) {
		window->at = window->end - window->piece.size;
		flow__set_tsc(&bts->flow, window->piece.reference);
		if (window->piece.after_gap)
			flow__fault(&bts->flow, FAULT_LOST_DATA, bts->flow.at.ip);
	}
	return 0;
}

/* Whether the next record's edge depends on nothing but the ip and that record. */
static bool is_after_branch(const struct bts_decoder *bts)
{
	const struct flow *flow = &bts->flow;

	return flow->has_ip && !flow->at.insns && !flow->at.traits && !bts->in_unreadable_code &&
	       !bts->stopped_at_exec && (bts->first_ip || is_kernel_address(flow->at.ip));
}

/* The inner loop: takes records for as long as the graph has their edges. */
static void follow_known_records(struct bts_decoder *bts)
{
	const struct memo targets = bts->flow.workspace->graph->targets;
	struct window *window = &bts->window;
	struct flow *flow = &bts->flow;
	struct trace_chunk *chunk = flow->chunk;
	uint64_t size = min(window__left(window), flow->decoder.stop_at - window__consumed(window));
	size_t count = min(size / sizeof(struct bts_record),
			   chunk->token_limit - chunk->token_count);
	const uint8_t *bytes = window->bytes + window->at;
	uint64_t ip = flow->at.ip;
	uint32_t *token;

	flow__add_tick(flow);
	for (token = chunk->tokens + chunk->token_count; count--; token++) {
		struct bts_record record;

		memcpy(&record, bytes, sizeof(record));
		*token = memo__find(&targets, record_key(ip, &record))->edge;
		if (unlikely(!*token))
			break;
		ip = record.to;
		bytes += sizeof(record);
	}
	chunk->token_count = token - chunk->tokens;
	flow__drop_unused_tick(flow);
	window->at = bytes - window->bytes;
	flow->at.ip = bts->branch_target = ip;
}

/* Takes one step towards the end of the next record. False where it must pause for an exec. */
static bool follow_record(struct bts_decoder *bts)
{
	struct trace_decoder *decoder = &bts->flow.decoder;
	struct window *window = &bts->window;
	struct bts_record record;

	memcpy(&record, window->bytes + window->at, sizeof(record));
	if (unlikely(decoder->stop_at_exec) && starts_new_program(bts, &record)) {
		decoder->stop_at_exec = bts->flow.has_ip = false;
		bts->stopped_at_exec = true;
		return false;
	}
	bts->stopped_at_exec = false;
	if (follow(bts, &record)) {
		window->at += sizeof(record);
		bts->branch_target = 0;
	}
	return true;
}

static int decode(struct trace_decoder *decoder, struct workspace *workspace, uint64_t horizon,
		  struct trace_chunk *chunk)
{
	struct bts_decoder *bts = container_of(decoder, struct bts_decoder, flow.decoder);
	struct window *window = &bts->window;
	struct flow *flow = &bts->flow;
	int err = 0;

	flow->workspace = workspace;
	flow->chunk = chunk;
	flow->horizon = horizon;
	bts->branch_target = 0;
	while (!err && flow__has_room(flow) && window__consumed(window) < decoder->stop_at) {
		if (flow__uses_edges(flow) && is_after_branch(bts))
			follow_known_records(bts);
		if (!flow__has_room(flow) || window__consumed(window) >= decoder->stop_at)
			break;
		if (window__left(window) < sizeof(struct bts_record))
			err = refill(bts);
		else if (!follow_record(bts))
			break;
	}
	decoder->consumed = window__consumed(window);
	decoder->stopped = decoder->consumed >= decoder->stop_at;
	return err;
}

/* A few records tell it nearly everything. For the rest, it takes ours. */
static struct trace_decoder *split(const struct trace_decoder *decoder, struct trace_source *source)
{
	const struct bts_decoder *bts = container_of(decoder, struct bts_decoder, flow.decoder);
	struct trace_decoder *made = bts_decoder__new(source, bts->flow.config);
	struct bts_decoder *later;

	if (!made)
		return NULL;
	later = container_of(made, struct bts_decoder, flow.decoder);
	later->before_signal = bts->before_signal;
	later->first_ip = bts->first_ip;
	if (window__refill(&later->window) || !later->window.piece.size) {
		free(made);
		return NULL;
	}
	flow__set_tsc(&later->flow, later->window.piece.reference);
	made->consumed = window__consumed(&later->window);
	return made;
}

static void save_state(const struct trace_decoder *decoder, struct decoder_state *state)
{
	const struct bts_decoder *bts = container_of(decoder, struct bts_decoder, flow.decoder);

	state->count = 0;
	flow__save_state(&bts->flow, state);
	DECODER_STATE__ADD(state, bts->stopped_at_exec, bts->in_unreadable_code, bts->before_signal,
			   bts->first_ip);
}

struct trace_decoder *bts_decoder__new(struct trace_source *source,
				       const struct trace_config *config)
{
	struct bts_decoder *bts = calloc(1, sizeof(*bts));

	if (!bts)
		return NULL;
	flow__init(&bts->flow, config);
	bts->flow.decoder.decode = decode;
	bts->flow.decoder.split = split;
	bts->flow.decoder.save_state = save_state;
	bts->window.source = source;
	return &bts->flow.decoder;
}
