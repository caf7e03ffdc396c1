// SPDX-License-Identifier: GPL-2.0-or-later
#include "machine/elf/unwind_table.h"

/* Out of memory, the expression stays empty, which ends the unwinding there. */
static struct unwind_expression keep(struct arena *arena, const Dwarf_Op *ops, size_t count)
{
	struct unwind_operation *copy = count ? arena__alloc(arena, count * sizeof(*copy)) : NULL;

	for (size_t i = 0; copy && i < count; i++)
		copy[i] = (struct unwind_operation){ ops[i].atom, ops[i].number, ops[i].number2 };
	return (struct unwind_expression){ copy, copy ? count : 0 };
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
