// SPDX-License-Identifier: GPL-2.0-or-later
#include "machine/unwinder.h"

#include <dwarf.h>
#include <string.h>

#include "base/macros.h"

#define WORD_SIZE 8
#define MAX_OPERANDS 16

/* The stack machine of a DWARF expression. Its operations come from a file, and may be wrong. */
struct evaluation {
	const struct unwinder *unwinder;
	uint64_t cfa;
	uint64_t operands[MAX_OPERANDS];
	size_t count;
	bool is_value; /* the result is the register's value, and not where it was saved */
	enum unwind_state failure; /* 0 while all is well */
};

static void push(struct evaluation *evaluation, uint64_t value)
{
	if (evaluation->count < MAX_OPERANDS)
		evaluation->operands[evaluation->count++] = value;
	else
		evaluation->failure = UNWIND_LOST;
}

static uint64_t pop(struct evaluation *evaluation)
{
	if (evaluation->count)
		return evaluation->operands[--evaluation->count];
	evaluation->failure = evaluation->failure ?: UNWIND_LOST;
	return 0;
}

static uint64_t load(struct evaluation *evaluation, uint64_t address)
{
	const struct unwinder *unwinder = evaluation->unwinder;
	uint64_t word = 0;

	if (!unwinder->read(unwinder->memory, address, &word))
		evaluation->failure = evaluation->failure ?: UNWIND_LACKS_MEMORY;
	return word;
}

static void push_register(struct evaluation *evaluation, uint64_t number, uint64_t offset)
{
	if (number < DWARF_REGISTER_COUNT)
		push(evaluation, evaluation->unwinder->registers[number] + offset);
	else
		evaluation->failure = UNWIND_LOST;
}

/* Those that the rules of PLT entries and of realigned stacks use. */
static void apply_binary(struct evaluation *evaluation, uint8_t opcode)
{
	uint64_t right = pop(evaluation), left = pop(evaluation);

	switch (opcode) {
	case DW_OP_plus:
		return push(evaluation, left + right);
	case DW_OP_minus:
		return push(evaluation, left - right);
	case DW_OP_mul:
		return push(evaluation, left * right);
	case DW_OP_and:
		return push(evaluation, left & right);
	case DW_OP_shl:
		return push(evaluation, left << right % 64);
	case DW_OP_ge:
		return push(evaluation, (int64_t)left >= (int64_t)right);
	default:
		evaluation->failure = UNWIND_LOST;
	}
}

static void apply(struct evaluation *evaluation, const struct unwind_operation *operation)
{
	switch (operation->opcode) {
	case DW_OP_call_frame_cfa:
		return push(evaluation, evaluation->cfa);
	case DW_OP_plus_uconst:
		return push(evaluation, pop(evaluation) + operation->first);
	case DW_OP_bregx:
		return push_register(evaluation, operation->first, operation->second);
	case DW_OP_breg0 ... DW_OP_breg31:
		return push_register(evaluation, operation->opcode - DW_OP_breg0, operation->first);
	case DW_OP_regx:
		evaluation->is_value = true;
		return push_register(evaluation, operation->first, 0);
	case DW_OP_lit0 ... DW_OP_lit31:
		return push(evaluation, operation->opcode - DW_OP_lit0);
	case DW_OP_const1u ... DW_OP_consts:
		return push(evaluation, operation->first);
	case DW_OP_deref:
		return push(evaluation, load(evaluation, pop(evaluation)));
	case DW_OP_drop:
		pop(evaluation);
		return;
	case DW_OP_stack_value:
		evaluation->is_value = true;
		return;
	default:
		return apply_binary(evaluation, operation->opcode);
	}
}

static uint64_t evaluate(struct evaluation *evaluation, struct unwind_expression expression)
{
	evaluation->count = 0;
	evaluation->is_value = false;
	evaluation->failure = 0;
	for (size_t i = 0; i < expression.count; i++)
		apply(evaluation, &expression.operations[i]);
	return pop(evaluation);
}

static enum unwind_state follow_offsets(const struct unwinder *unwinder,
					const struct unwind_offsets *offsets, uint64_t *caller)
{
	uint64_t cfa = unwinder->registers[offsets->cfa_register] + offsets->cfa;

	caller[DWARF_SP] = cfa;
	for (uint32_t left = offsets->saved_set; left; left &= left - 1) {
		int number = __builtin_ctz(left);

		if (!unwinder->read(unwinder->memory, cfa + offsets->saved[number],
				    &caller[number]) &&
		    number == DWARF_IP)
			return UNWIND_LACKS_MEMORY;
	}
	return UNWIND_AT_CALLER;
}

/* Fills @caller, which starts as a copy of the registers, and returns the state that follows. */
static enum unwind_state follow_rule(const struct unwinder *unwinder,
				     const struct unwind_rule *rule, uint64_t *caller)
{
	struct evaluation evaluation;

	if (!rule->saved[DWARF_IP].count)
		return UNWIND_COMPLETE;
	if (rule->offsets.are_whole_rule && !rule->is_signal_frame)
		return follow_offsets(unwinder, &rule->offsets, caller);
	evaluation.unwinder = unwinder;
	evaluation.cfa = 0;
	caller[DWARF_SP] = evaluation.cfa = evaluate(&evaluation, rule->cfa);
	if (evaluation.failure)
		return evaluation.failure;
	for (size_t number = 0; number < DWARF_REGISTER_COUNT; number++) {
		uint64_t value;

		if (!rule->saved[number].count)
			continue;
		value = evaluate(&evaluation, rule->saved[number]);
		if (!evaluation.is_value)
			value = load(&evaluation, value);
		/*
		 * In an epilogue, the rule may still place a register below the stack pointer,
		 * outside the copy. That register has been restored already.
		 */
		if (!evaluation.failure)
			caller[number] = value;
		else if (number == DWARF_IP)
			return evaluation.failure;
	}
	return rule->is_signal_frame ? UNWIND_AT_INTERRUPTED : UNWIND_AT_CALLER;
}

/* A frame pointer points at the one before it, and the return address lies above that. */
static enum unwind_state follow_frame_pointer(const struct unwinder *unwinder, uint64_t *caller)
{
	uint64_t frame = unwinder->registers[DWARF_BP];

	if (frame < unwinder->registers[DWARF_SP] || frame % WORD_SIZE ||
	    !unwinder->read(unwinder->memory, frame, &caller[DWARF_BP]) ||
	    !unwinder->read(unwinder->memory, frame + WORD_SIZE, &caller[DWARF_IP]))
		return UNWIND_LOST;
	caller[DWARF_SP] = frame + 2 * WORD_SIZE;
	return UNWIND_AT_CALLER;
}

/* After a call through a bad pointer, nothing has run: the return address is on top. */
static enum unwind_state undo_call(const struct unwinder *unwinder, uint64_t *caller)
{
	if (!unwinder->read(unwinder->memory, unwinder->registers[DWARF_SP], &caller[DWARF_IP]))
		return UNWIND_LOST;
	caller[DWARF_SP] += WORD_SIZE;
	return UNWIND_AT_CALLER;
}

static enum unwind_state find_caller(const struct unwinder *unwinder, struct location at,
				     const struct unwind_rule *rule, uint64_t *caller)
{
	if (!at.symbol)
		return unwinder->state == UNWIND_AT_CALLER ? UNWIND_LOST :
							     undo_call(unwinder, caller);
	return rule ? follow_rule(unwinder, rule, caller) : follow_frame_pointer(unwinder, caller);
}

const struct unwind_rule *location__unwind_rule(struct location at)
{
	return at.symbol ? dso__unwind_rule(at.symbol->dso, location__address(at)) : NULL;
}

uint64_t location__frame_size(struct location at)
{
	const struct unwind_rule *rule = location__unwind_rule(at);

	if (!rule || !rule->offsets.are_whole_rule || rule->offsets.cfa_register != DWARF_SP)
		return 0;
	return max(rule->offsets.cfa, 0);
}

bool unwinder__step(struct unwinder *unwinder, struct location at)
{
	return unwinder__step_by(unwinder, at, location__unwind_rule(at));
}

bool unwinder__step_by(struct unwinder *unwinder, struct location at,
		       const struct unwind_rule *rule)
{
	uint64_t caller[DWARF_REGISTER_COUNT];
	enum unwind_state state;

	memcpy(caller, unwinder->registers, sizeof(caller));
	state = find_caller(unwinder, at, rule, caller);
	if (state == UNWIND_AT_CALLER && !caller[DWARF_IP])
		state = UNWIND_COMPLETE;
	/* A caller's frame lies above. Only the innermost may have its return address elsewhere. */
	if (state == UNWIND_AT_CALLER && unwinder->state == UNWIND_AT_CALLER &&
	    caller[DWARF_SP] <= unwinder->registers[DWARF_SP])
		state = UNWIND_LOST;
	unwinder->state = state;
	if (state >= UNWIND_COMPLETE)
		return false;
	memcpy(unwinder->registers, caller, sizeof(caller));
	return true;
}
