// SPDX-License-Identifier: GPL-2.0-or-later
#include "machine/elf/unwind_table.h"

#include <dwarf.h>

/* Out of memory, the expression stays empty, which ends the unwinding there. */
static struct unwind_expression keep(struct arena *arena, const Dwarf_Op *ops, size_t count)
{
	struct unwind_operation *copy = count ? arena__alloc(arena, count * sizeof(*copy)) : NULL;

	for (size_t i = 0; copy && i < count; i++)
		copy[i] = (struct unwind_operation){ ops[i].atom, ops[i].number, ops[i].number2 };
	return (struct unwind_expression){ copy, copy ? count : 0 };
}

static bool is_cfa_and(struct unwind_expression expression, uint8_t opcode)
{
	return expression.count == 2 && expression.operations[0].opcode == DW_OP_call_frame_cfa &&
	       expression.operations[1].opcode == opcode;
}

static bool take_offset(int32_t *offset, uint64_t operand)
{
	*offset = (int32_t)operand;
	return *offset == (int64_t)operand;
}

/* False if the rule needs more than offsets. */
static bool find_offsets(const struct unwind_rule *rule, struct unwind_offsets *offsets)
{
	const struct unwind_operation *cfa = rule->cfa.operations;

	if (rule->cfa.count != 1 || cfa->opcode != DW_OP_bregx ||
	    cfa->first >= DWARF_REGISTER_COUNT || !take_offset(&offsets->cfa, cfa->second))
		return false;
	offsets->cfa_register = cfa->first;
	for (int number = 0; number < DWARF_REGISTER_COUNT; number++) {
		struct unwind_expression saved = rule->saved[number];

		if (!saved.count || (number == DWARF_SP && is_cfa_and(saved, DW_OP_stack_value)))
			continue;
		if (!is_cfa_and(saved, DW_OP_plus_uconst) ||
		    !take_offset(&offsets->saved[number], saved.operations[1].first))
			return false;
		offsets->saved_set |= 1U << number;
	}
	return true;
}

static bool read_rule(struct arena *arena, Dwarf_CFI *cfi, uint64_t address,
		      struct unwind_rule *rule)
{
	Dwarf_Op room[3], *ops;
	Dwarf_Frame *row;
	size_t count;

	if (!cfi || dwarf_cfi_addrframe(cfi, address, &row))
		return false;
	if (dwarf_frame_info(row, NULL, NULL, &rule->is_signal_frame) == DWARF_IP &&
	    !dwarf_frame_cfa(row, &ops, &count))
		rule->cfa = keep(arena, ops, count);
	for (int number = 0; rule->cfa.count && number < DWARF_REGISTER_COUNT; number++)
		if (!dwarf_frame_register(row, number, room, &ops, &count))
			rule->saved[number] = keep(arena, ops, count);
	rule->offsets.are_whole_rule = find_offsets(rule, &rule->offsets);
	free(row);
	return true;
}

static bool has_debug_frame(const struct elf_file *file)
{
	return file->elf && (elf_file__has_section(file, ".debug_frame") ||
			     elf_file__has_section(file, ".zdebug_frame"));
}

static Dwarf_CFI *debug_frame(struct unwind_table *table, const struct unwind_sources *sources)
{
	if (!table->tried_debug_frame) {
		const struct elf_file *file = has_debug_frame(sources->binary) ? sources->binary :
										 sources->debug;

		/* libdw inflates sections in place, so it gets a handle of its own. */
		if (has_debug_frame(file) && file->path &&
		    !elf_file__open(&table->file, file->path, &file->build_id))
			table->dwarf = dwarf_begin_elf(table->file.elf, DWARF_C_READ, NULL);
		table->tried_debug_frame = true;
	}
	return table->dwarf ? dwarf_getcfi(table->dwarf) : NULL;
}

const struct unwind_rule *unwind_table__find(struct unwind_table *table,
					     const struct unwind_sources *sources, uint64_t address)
{
	struct unwind_rule *rule = hash__find(&table->rules, address, 0);

	if (!rule && sources->binary->header.e_machine == EM_X86_64) {
		rule = hash__find_or_add(&table->rules, address, 0, &table->arena, sizeof(*rule));
		if (rule && !read_rule(&table->arena, sources->eh_frame, address, rule))
			read_rule(&table->arena, debug_frame(table, sources), address, rule);
	}
	return rule && rule->cfa.count ? rule : NULL;
}

void unwind_table__free(struct unwind_table *table)
{
	dwarf_end(table->dwarf);
	elf_file__close(&table->file);
	hash__free(&table->rules);
	arena__free(&table->arena);
	*table = (struct unwind_table){ 0 };
}
