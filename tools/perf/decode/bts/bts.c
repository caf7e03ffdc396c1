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

struct bts_decoder {
	struct flow flow;
	bool stopped_at_exec; /* decode() paused for an exec just before the next record */
	bool in_unreadable_code; /* FAULT_NO_CODE has been reported since the last readable branch */
	uint64_t before_signal; /* the last ip known before the kernel started a handler */
	uint64_t first_ip; /* the first target in user space; 0 until there is one */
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
	return flow->has_ip && ip - flow->ip < MAX_STRAIGHT_BYTES;
}

static void restart_at(struct bts_decoder *bts, uint64_t ip)
{
	struct flow *flow = &bts->flow;

	if (flow->has_ip && !bts->in_unreadable_code) {
		bool has_code = code_view__block(flow->view, flow->ip)->size;

		flow__fault(flow, has_code ? FAULT_LOST_DATA : FAULT_NO_CODE, flow->ip);
		bts->in_unreadable_code = !has_code;
	}
	flow->ip = ip;
	flow->has_ip = true;
}

static void take_unreadable_branch(struct bts_decoder *bts, const struct bts_record *record)
{
	struct flow *flow = &bts->flow;

	if (!bts->in_unreadable_code)
		flow__event(flow, ITEM_FAULT, FAULT_NO_CODE, record->from);
	flow->traits |= TRAIT_AFTER_NO_CODE;
	flow__implicit_branch(flow, record->from, record->to,
			      record->to ? 0 : BRANCH | BRANCH_TRACE_END);
	bts->in_unreadable_code = !code_view__block(flow->view, record->to)->size;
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

/* Moves one block towards the record's source. Returns true once the branch has been taken. */
static bool approach(struct bts_decoder *bts, const struct bts_record *record)
{
	struct flow *flow = &bts->flow;
	const struct block *block = code_view__block(flow->view, flow->ip);

	if (likely(is_ahead(flow, record->from))) {
		if (record->from - flow->ip >= block->size) {
			if (likely(block->size && can_fall_through(block))) {
				flow__fall_through(flow, block);
				return false;
			}
		} else if (likely(!is_interrupt(record, block, flow->ip))) {
			struct branch *branch = flow__branch(flow, block, record->to);

			if (unlikely(!record->to) &&
			    (branch->flags & (BRANCH_SYSCALL | BRANCH_INTERRUPT)))
				branch->flags = BRANCH | BRANCH_TRACE_END;
			bts->in_unreadable_code = false;
			return true;
		} else if (flow__advance_to(flow, block, record->from)) {
			take_interrupt(flow, record);
			return true;
		}
		if (record->from == flow->ip) {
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
		.config = &unsampled, .view = flow->view, .ip = start, .has_ip = start
	};

	while (trial.ip != end) {
		const struct block *block = code_view__block(flow->view, trial.ip);

		if (!is_ahead(&trial, end) || !block->size)
			return false;
		if (end - trial.ip < block->size) {
			if (!flow__advance_to(&trial, block, end))
				return false;
		} else if (can_fall_through(block)) {
			flow__fall_through(&trial, block);
		} else {
			return false;
		}
	}
	flow->insns += trial.insns;
	return true;
}

/*
 * The kernel was not traced, and now returns to user space: to where the thread left it,
 * to a signal handler, or to where the thread was before a handler.
 */
static void return_from_kernel(struct bts_decoder *bts, const struct bts_record *record)
{
	struct flow *flow = &bts->flow;
	uint16_t flags = code_view__block(flow->view, record->from)->flags;

	if (flow->has_ip && !count_straight(flow, flow->ip, record->to) &&
	    !count_straight(flow, bts->before_signal, record->to))
		bts->before_signal = flow->ip;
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
	       !code_view__block(bts->flow.view, record->to)->start.symbol;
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
		   !is_kernel_address(record->to) && !is_kernel_address(flow->ip)) {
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
			flow__fault(&bts->flow, FAULT_LOST_DATA, bts->flow.ip);
	}
	return 0;
}

static int decode(struct trace_decoder *decoder, struct code_view *view, uint64_t horizon,
		  struct trace_chunk *chunk)
{
	struct bts_decoder *bts = container_of(decoder, struct bts_decoder, flow.decoder);
	struct window *window = &bts->window;
	int err = 0;

	bts->flow.view = view;
	bts->flow.chunk = chunk;
	while (!err && flow__has_room(&bts->flow, horizon)) {
		struct bts_record record;

		if (unlikely(window__left(window) < sizeof(record))) {
			err = refill(bts);
			continue;
		}
		memcpy(&record, window->bytes + window->at, sizeof(record));
		if (unlikely(decoder->stop_at_exec) && starts_new_program(bts, &record)) {
			decoder->stop_at_exec = bts->flow.has_ip = false;
			bts->stopped_at_exec = true;
			break;
		}
		bts->stopped_at_exec = false;
		if (follow(bts, &record))
			window->at += sizeof(record);
	}
	return err;
}

struct trace_decoder *bts_decoder__new(struct trace_source *source,
				       const struct trace_config *config)
{
	struct bts_decoder *bts = calloc(1, sizeof(*bts));

	if (!bts)
		return NULL;
	flow__init(&bts->flow, config);
	bts->flow.decoder.decode = decode;
	bts->window.source = source;
	return &bts->flow.decoder;
}
