// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/software/walker.h"

/* The engine reports each round of a cycle of direct branches, so no true walk is this long. */
#define DIRECT_BLOCKS_MAX (1 << 20)
#define PT_BATCH_SIZE 4096
#define NO_OUTCOMES 1

/* Each output gets its own copy of the loop, with no test of @output in it. */
#define SPECIALIZED static inline __attribute__((always_inline))

void walker__reset(struct walker *walker)
{
	code_graph__clear(&walker->graph);
	*walker =
		(struct walker){ .graph = walker->graph, .clock = walker->clock, .pt = walker->pt };
}

static struct code_node *lose(struct walker *walker, const struct code_node *node)
{
	walker->lost_at = node->start ?: 1;
	return NULL;
}

SPECIALIZED void count_branch(struct walker *walker, const struct code_node *from,
			      const struct code_node *to, enum walk_output output)
{
	struct trace_buffer *buffer = walker->pt->buffer;

	walker->branches++;
	if (output == WALK_TO_BTS)
		trace_buffer__put_bts(buffer,
				      (struct bts_record){ code_node__last(from), to->start, 0 });
	if (output != WALK_SILENTLY)
		buffer->branches++;
}

SPECIALIZED void push_return(struct walker *walker, const struct code_node *call,
			     enum walk_output output)
{
	walker->returns[walker->depth++ % ENGINE_OPEN_CALLS] = call->after;
	if (output == WALK_TO_PT)
		walker->pt->open_calls++;
}

static inline bool is_direct(const struct code_node *node)
{
	return node->end >= END_STRAIGHT && node->end <= END_CALL;
}

SPECIALIZED struct code_node *run_direct(struct walker *walker, const struct code_node *node,
					 enum walk_output output)
{
	walker->instructions += node->instructions;
	if (node->end == END_STRAIGHT)
		return node->after;
	/* A call of the next instruction only reads the ip, and the CPU ignores it. */
	if (node->end == END_CALL && node->target != node->after)
		push_return(walker, node, output);
	count_branch(walker, node, node->target, output);
	return node->target;
}

/* Returns the first block from @node on that is not direct. */
SPECIALIZED struct code_node *run_to_decision(struct walker *walker, struct code_node *node,
					      enum walk_output output)
{
	for (int steps = 0; node->end < END_CONDITIONAL && steps < DIRECT_BLOCKS_MAX; steps++) {
		if (unlikely(node->end == END_UNREADABLE))
			break;
		if (unlikely(node->end == END_UNDECODED))
			code_graph__decode(&walker->graph, node);
		else
			node = run_direct(walker, node, output);
	}
	return node;
}

/* @outcomes are the TNT bits that are not yet written, after a leading 1. */
SPECIALIZED void flush_outcomes(struct walker *walker, unsigned int *outcomes,
				enum walk_output output)
{
	if (output == WALK_TO_PT && *outcomes != NO_OUTCOMES) {
		*walker->pt->buffer->next++ = *outcomes << 1;
		*outcomes = NO_OUTCOMES;
	}
}

SPECIALIZED void add_outcome(struct walker *walker, unsigned int *outcomes, bool taken,
			     enum walk_output output)
{
	if (output != WALK_TO_PT)
		return;
	*outcomes = *outcomes << 1 | taken;
	if (*outcomes >> PT_SHORT_TNT_BITS)
		flush_outcomes(walker, outcomes, output);
}

SPECIALIZED void put_target(struct walker *walker, unsigned int *outcomes,
			    const struct code_node *target, enum walk_output output)
{
	flush_outcomes(walker, outcomes, output);
	if (output == WALK_TO_PT)
		pt_writer__ip(walker->pt, PT_TIP, target->start);
}

SPECIALIZED struct code_node *take_outcome(struct walker *walker, const struct code_node *node,
					   bool taken, unsigned int *outcomes,
					   enum walk_output output)
{
	struct code_node *next;

	if (likely(node->end == END_CONDITIONAL)) {
		walker->instructions += node->instructions;
		add_outcome(walker, outcomes, taken, output);
		if (output == WALK_TO_BTS && taken)
			count_branch(walker, node, node->target, output);
		/* No test of @taken where arithmetic will do: it is as hard to predict as the program. */
		if (output != WALK_TO_BTS)
			walker->branches += taken;
		if (output == WALK_TO_PT)
			walker->pt->buffer->branches += taken;
		return taken ? node->target : node->after;
	}
	next = walker->returns[--walker->depth % ENGINE_OPEN_CALLS];
	if (unlikely(node->end != END_RETURN || !taken || !next))
		return lose(walker, node);
	walker->instructions += node->instructions;
	count_branch(walker, node, next, output);
	/* A decoder may have started at the last sync, and then knows no call from before it. */
	if (output == WALK_TO_PT && walker->pt->open_calls) {
		walker->pt->open_calls--;
		add_outcome(walker, outcomes, true, output);
	} else {
		put_target(walker, outcomes, next, output);
	}
	return next;
}

SPECIALIZED struct code_node *take_target(struct walker *walker, struct code_node *node,
					  uint64_t address, unsigned int *outcomes,
					  enum walk_output output)
{
	if (unlikely(node->end < END_RETURN || node->end > END_INDIRECT_CALL))
		return lose(walker, node);
	if (!node->target || node->target->start != address)
		node->target = code_graph__find(&walker->graph, address);
	if (unlikely(!node->target))
		return lose(walker, node);
	walker->instructions += node->instructions;
	if (node->end == END_INDIRECT_CALL)
		push_return(walker, node, output);
	count_branch(walker, node, node->target, output);
	put_target(walker, outcomes, node->target, output);
	return node->target;
}

SPECIALIZED void take_time(struct walker *walker, uint64_t tsc, unsigned int *outcomes,
			   enum walk_output output)
{
	if (output == WALK_SILENTLY)
		return;
	trace_buffer__set_time(walker->pt->buffer, calibration__convert(walker->clock, tsc));
	flush_outcomes(walker, outcomes, output);
	if (output == WALK_TO_PT)
		pt_writer__time(walker->pt);
}

SPECIALIZED void follow(struct walker *walker, struct log_bytes *bytes, enum walk_output output)
{
	const struct trace_buffer *buffer = walker->pt->buffer;
	const uint64_t chunk_branches = buffer->output->branches_per_chunk;
	const uint8_t *at = bytes->at, *end = bytes->end;
	const uint8_t *batch_end = output == WALK_TO_PT ? at + min(end - at, PT_BATCH_SIZE) : end;
	struct code_node *node = walker->node;
	unsigned int outcomes = NO_OUTCOMES;

	while (at < batch_end) {
		uint64_t word = log_word(at);
		uint8_t tag = word;

		if (unlikely(tag >= LOG_TARGET) && (tag > LOG_TIME || end - at < LOG_WORD_SIZE))
			break;
		at += tag >= LOG_TARGET ? LOG_WORD_SIZE : 1;
		if (unlikely(!node))
			continue;
		if (unlikely(tag == LOG_TIME)) {
			take_time(walker, word >> 8, &outcomes, output);
			continue;
		}
		node = run_to_decision(walker, node, output);
		if (tag == LOG_TARGET)
			node = take_target(walker, node, log_word__target(word), &outcomes, output);
		else
			node = take_outcome(walker, node, tag & 1, &outcomes, output);
		if (output == WALK_TO_PT && unlikely(buffer->branches >= chunk_branches))
			break;
	}
	flush_outcomes(walker, &outcomes, output);
	walker->node = node;
	bytes->at = at;
}

void walker__follow(struct walker *walker, struct log_bytes *bytes, enum walk_output output)
{
	if (output == WALK_TO_BTS)
		follow(walker, bytes, WALK_TO_BTS);
	else if (output == WALK_TO_PT)
		follow(walker, bytes, WALK_TO_PT);
	else
		follow(walker, bytes, WALK_SILENTLY);
}

/* Runs the direct blocks, and the part of a block, that come before @address. */
static void run_to(struct walker *walker, uint64_t address, enum walk_output output)
{
	struct code_node *node = walker->node;

	for (int steps = 0; node && node->start != address; steps++) {
		int count;

		if (node->end == END_UNDECODED)
			code_graph__decode(&walker->graph, node);
		count = code_graph__count_before(&walker->graph, node, address);
		if (count >= 0) {
			walker->instructions += count;
			return;
		}
		if (is_direct(node) && steps < DIRECT_BLOCKS_MAX)
			node = run_direct(walker, node, output);
		else
			node = lose(walker, node);
	}
}

static void run_round(struct walker *walker, enum walk_output output)
{
	struct code_node *node = walker->node;

	if (node->end == END_UNDECODED)
		code_graph__decode(&walker->graph, node);
	walker->node = is_direct(node) ? run_direct(walker, node, output) : lose(walker, node);
}

int walker__take_message(struct walker *walker, const struct message *message,
			 enum walk_output output)
{
	const struct engine_message *header = &message->header;

	if (header->type != ENGINE_RESUME)
		run_to(walker, header->address, output);
	walker->node = NULL;
	if (header->type == ENGINE_SYSCALL)
		walker->instructions++;
	if (header->type == ENGINE_SYSCALL || header->type == ENGINE_INTERRUPT)
		return 0;

	walker->node = code_graph__find(&walker->graph, header->address);
	if (!walker->node)
		return -ENOMEM;
	if (header->type == ENGINE_ROUND)
		run_round(walker, output);
	if (header->type != ENGINE_CODE)
		return 0;
	return code_graph__write(&walker->graph, header->value, message->payload,
				 header->payload_size);
}
