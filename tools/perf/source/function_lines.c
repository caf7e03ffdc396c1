// SPDX-License-Identifier: GPL-2.0-or-later
#include "source/function_lines.h"

#include <errno.h>

static uint32_t find_number(const struct hash *numbers, const void *first, uint64_t second)
{
	return (uintptr_t)hash__find(numbers, (uintptr_t)first, second);
}

static int put_number(struct hash *numbers, const void *first, uint64_t second, size_t number)
{
	return hash__put(numbers, (uintptr_t)first, second, (void *)number);
}

/* Adds @copy and those around it, if they are new. */
static int number_copy(struct function_lines *lines, const struct inlined_copy *copy,
		       uint32_t *number)
{
	struct counted_copy counted = { .copy = copy };

	*number = find_number(&lines->copy_numbers, copy, 0);
	if (*number || !copy)
		return 0;
	if (number_copy(lines, copy->parent, &counted.parent) ||
	    vector__push(&lines->copies, counted))
		return -ENOMEM;
	*number = lines->copies.count;
	return put_number(&lines->copy_numbers, copy, 0, *number);
}

/* NULL when out of memory. */
static struct counted_line *find_line(struct function_lines *lines, struct source_line source,
				      const struct inlined_copy *copy)
{
	struct counted_line line = { .source = source };
	uint32_t number;
	uint64_t key;

	if (number_copy(lines, copy, &line.copy))
		return NULL;
	key = (uint64_t)line.copy << 32 | (source.file ? source.line : 0);
	number = find_number(&lines->line_numbers, source.file, key);
	if (number)
		return &lines->lines.items[number - 1];
	if (vector__push(&lines->lines, line) ||
	    put_number(&lines->line_numbers, source.file, key, lines->lines.count))
		return NULL;
	return vector__last(&lines->lines);
}

static bool continues(const struct counted_block *block, const struct instruction_count *next,
		      uint32_t line)
{
	return block->line == line && block->address + block->size == next->address &&
	       block->executions == next->executions && !block->is_conditional && !block->period &&
	       !next->period && block->size + next->instruction.length <= COUNTED_BLOCK_SIZE_MAX;
}

static int add_to_block(struct function_lines *lines, const struct instruction_count *count,
			uint32_t line)
{
	struct counted_block first = { .address = count->address,
				       .line = line,
				       .executions = count->executions,
				       .period = count->period };
	struct counted_block *block;

	if ((!lines->blocks.count || !continues(vector__last(&lines->blocks), count, line)) &&
	    vector__push(&lines->blocks, first))
		return -ENOMEM;
	block = vector__last(&lines->blocks);
	block->size += count->instruction.length;
	block->insns++;
	block->is_conditional = count->instruction.is_conditional && count->executions;
	block->taken = count->taken;
	return 0;
}

static int add_instructions(struct function_lines *lines, struct symbol *function)
{
	bool has_source = function->from_jit_dump || dso__has_source_lines(function->dso);

	vector__for_each(count, &lines->instructions.items) {
		const struct inlined_copy *copy = NULL;
		struct source_line source = { 0 };
		struct counted_line *line;

		if (has_source) {
			source = location__source_line(
				(struct location){ function, count->address - function->start });
			copy = dso__inlined_at(function->dso, count->address);
		}
		line = find_line(lines, source, copy);
		if (!line || add_to_block(lines, count, line - lines->lines.items + 1))
			return -ENOMEM;
		line->executions = max(line->executions, count->executions);
		line->cost.insns += count->executions + count->stub_insns;
		line->cost.period += count->period;
	}
	return 0;
}

static void add_cost(struct line_cost *to, struct line_cost cost)
{
	to->insns += cost.insns;
	to->period += cost.period;
}

static bool has_any_line(const struct function_lines *lines)
{
	vector__for_each(line, &lines->lines)
		if (line->source.file)
			return true;
	return false;
}

/* Gives a row with no line to the rest of what the call tree charges the function. */
static int add_remainder(struct function_lines *lines, const struct cost *self)
{
	struct line_cost sum = { 0 }, rest = { 0 };
	bool has_lines = has_any_line(lines);
	struct counted_line *line;

	vector__for_each(counted, &lines->lines) {
		if (!has_lines)
			counted->cost = (struct line_cost){ 0 };
		add_cost(&sum, counted->cost);
	}
	/* Otherwise any difference is code of another function, whose lines have it. */
	if (!has_lines || lines->instructions.is_partial)
		rest.insns = self->insns - min(self->insns, sum.insns);
	rest.period = self->period - min(self->period, sum.period);
	if (!rest.insns && !rest.period)
		return 0;
	line = find_line(lines, (struct source_line){ 0 }, NULL);
	if (!line)
		return -ENOMEM;
	add_cost(&line->cost, rest);
	return 0;
}

static int add_call(struct function_lines *lines, struct dso *dso, uint64_t site,
		    struct counted_call call)
{
	uint32_t number;

	if (!call.callee)
		return 0;
	if (number_copy(lines, dso__inlined_at(dso, site), &call.copy))
		return -ENOMEM;
	number = find_number(&lines->call_numbers, call.callee, call.copy);
	if (number) {
		lines->calls.items[number - 1].calls += call.calls;
		lines->calls.items[number - 1].period += call.period;
		return 0;
	}
	if (vector__push(&lines->calls, call) ||
	    put_number(&lines->caller_counts, call.callee, 0,
		       find_number(&lines->caller_counts, call.callee, 0) + 1))
		return -ENOMEM;
	return put_number(&lines->call_numbers, call.callee, call.copy, lines->calls.count);
}

/* A jump to the start of another function is a tail call. */
static bool is_call(const struct active_range *range)
{
	const struct symbol *target = range->target.symbol;

	if (!range->flags || !target || range->flags & (BRANCH_RETURN | BRANCH_ASYNC))
		return false;
	return range->flags & BRANCH_CALL ||
	       (!range->target.offset && target->function != range->start.symbol->function);
}

static int add_calls(struct function_lines *lines, const struct callees *callees,
		     const struct symbol *function)
{
	const struct function_activity *activity = activity__of(callees->activity, function);

	vector__for_each(range, &activity->ranges) {
		struct counted_call call = { .calls = range->count };

		if (is_call(range))
			call.callee = callees__find(callees, range->target.symbol);
		if (add_call(lines, function->dso,
			     location__address(range->start) + range->size - 1, call))
			return -ENOMEM;
	}
	vector__for_each(place, &activity->places) {
		struct counted_call call = { .callee = callees__find(callees, (*place)->callee),
					     .period = (*place)->period };

		if (add_call(lines, function->dso, location__address((*place)->at), call))
			return -ENOMEM;
	}
	if (!lines->copies.count)
		lines->calls.count = 0;
	return 0;
}

static void total_copies(struct function_lines *lines)
{
	struct counted_copy *copies = lines->copies.items;

	vector__for_each(line, &lines->lines)
		if (line->copy)
			add_cost(&copies[line->copy - 1].self, line->cost);
	for (size_t i = lines->copies.count; i--;) {
		add_cost(&copies[i].total, copies[i].self);
		if (copies[i].parent)
			add_cost(&copies[copies[i].parent - 1].total, copies[i].total);
	}
}

static int add_code(struct function_lines *lines, const struct callees *callees,
		    struct symbol *function)
{
	int err = instruction_counts__compute(&lines->instructions, callees, function);

	if (err)
		return err;
	err = add_instructions(lines, function);
	if (err || !dso__has_source_lines(function->dso))
		return err;
	return add_calls(lines, callees, function);
}

static void forget_numbers(struct function_lines *lines)
{
	hash__free(&lines->copy_numbers);
	hash__free(&lines->line_numbers);
	hash__free(&lines->call_numbers);
	hash__free(&lines->caller_counts);
}

int function_lines__compute(struct function_lines *lines, const struct callees *callees,
			    const struct total *function)
{
	int err = 0;

	forget_numbers(lines);
	lines->copies.count = lines->lines.count = lines->blocks.count = lines->calls.count = 0;
	if (function->function)
		err = add_code(lines, callees, function->function);
	if (!err)
		err = add_remainder(lines, &function->self);
	total_copies(lines);
	return err;
}

uint32_t function_lines__copy_at(const struct function_lines *lines, struct location place)
{
	return find_number(&lines->copy_numbers,
			   dso__inlined_at(place.symbol->dso, location__address(place)), 0);
}

bool function_lines__is_only_caller(const struct function_lines *lines, uint32_t copy,
				    const struct symbol *callee)
{
	uint32_t callers = find_number(&lines->caller_counts, callee, 0);

	return callers ? callers == 1 && find_number(&lines->call_numbers, callee, copy) : !copy;
}

void function_lines__free(struct function_lines *lines)
{
	forget_numbers(lines);
	vector__free(&lines->copies);
	vector__free(&lines->lines);
	vector__free(&lines->blocks);
	vector__free(&lines->calls);
	instruction_counts__free(&lines->instructions);
}
