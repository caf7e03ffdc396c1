// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A unit's functions are indexed when one of its addresses is first asked about,
 * and a function's inlined copies likewise. A copy gets its name and files only
 * when it is returned.
 */
#include "machine/elf/source_lines.h"

#include <dwarf.h>

#include "machine/elf/dwarf_file.h"
#include "machine/elf/dwarf_names.h"
#include "machine/elf/raw_name.h"

/* Blocks and copies that are nested deeper than this count as part of the outer ones. */
#define NESTING_MAX 512

struct function_entry {
	Dwarf_Die die;
	struct dwarf_unit *unit;
	bool has_copies; /* they are in source_lines.copies */
};

struct copy_entry {
	struct inlined_copy copy; /* its name is NULL until it is first returned */
	struct copy_entry *parent;
	Dwarf_Die die;
};

struct source_lines {
	struct dwarf_file dwarf;
	struct dwarf_names names;
	struct hash indexed_units; /* those whose functions are in @functions, by pointer */
	struct ranges functions; /* struct function_entry */
	struct ranges copies; /* struct copy_entry: the innermost at each address */
	struct arena arena;
};

struct source_lines *source_lines__new(const struct search_paths *paths,
				       const struct elf_file *file)
{
	struct source_lines *lines = calloc(1, sizeof(*lines));

	if (lines && dwarf_file__open(&lines->dwarf, paths, file))
		return lines;
	free(lines);
	return NULL;
}

void source_lines__delete(struct source_lines *lines)
{
	if (!lines)
		return;
	dwarf_file__close(&lines->dwarf);
	dwarf_names__free(&lines->names);
	hash__free(&lines->indexed_units);
	ranges__free(&lines->functions);
	ranges__free(&lines->copies);
	arena__free(&lines->arena);
	free(lines);
}

struct source_line source_lines__at(struct source_lines *lines, uint64_t address)
{
	struct dwarf_unit *unit = dwarf_file__unit(&lines->dwarf, address);
	Dwarf_Line *line = unit ? dwarf_getsrc_die(&unit->die, address) : NULL;
	int number;

	if (!line || dwarf_lineno(line, &number))
		return (struct source_line){ 0 };
	return (struct source_line){
		dwarf_file__path(&lines->dwarf, &unit->die, dwarf_linesrc(line, NULL, NULL)), number
	};
}

/* Makes each address of @die lead to @value. Linkers leave the code that they discard at 0. */
static void put_ranges(struct ranges *ranges, Dwarf_Die *die, void *value)
{
	struct range range = { .value = value };
	Dwarf_Addr base;

	for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &range.start, &range.end)) > 0;)
		if (range.start && ranges__put(ranges, &range))
			return;
}

static bool has_code(Dwarf_Die *die)
{
	return dwarf_hasattr(die, DW_AT_low_pc) || dwarf_hasattr(die, DW_AT_ranges);
}

struct unit_visit {
	struct source_lines *lines;
	struct dwarf_unit *unit;
};

static int index_function(Dwarf_Die *die, void *context)
{
	const struct unit_visit *visit = context;
	struct function_entry *function;

	if (!has_code(die))
		return DWARF_CB_OK;
	function = arena__alloc(&visit->lines->arena, sizeof(*function));
	if (!function)
		return DWARF_CB_ABORT;
	*function = (struct function_entry){ .die = *die, .unit = visit->unit };
	put_ranges(&visit->lines->functions, die, function);
	return DWARF_CB_OK;
}

/* The range's value is the struct function_entry. */
static const struct range *find_function(struct source_lines *lines, uint64_t address)
{
	const struct range *range = ranges__find(&lines->functions, address);
	struct unit_visit visit = { .lines = lines };

	if (range)
		return range;
	visit.unit = dwarf_file__unit(&lines->dwarf, address);
	if (!visit.unit || hash__find(&lines->indexed_units, (uintptr_t)visit.unit, 0) ||
	    hash__put(&lines->indexed_units, (uintptr_t)visit.unit, 0, lines))
		return NULL;
	dwarf_getfuncs(dwarf_file__tree(&lines->dwarf, visit.unit), index_function, &visit, 0);
	return ranges__find(&lines->functions, address);
}

static struct source_line line_of(struct source_lines *lines, struct dwarf_unit *unit,
				  Dwarf_Die *die, unsigned int file_name, unsigned int line_name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word number;

	if (dwarf_formudata(dwarf_attr_integrate(die, line_name, &attribute), &number))
		return (struct source_line){ 0 };
	return (struct source_line){
		dwarf_file__attribute_path(&lines->dwarf, unit, die, file_name), number
	};
}

struct source_line source_lines__of_function(struct source_lines *lines, uint64_t address)
{
	const struct range *range = find_function(lines, address);
	struct source_line found = { 0 };

	if (range && range->start == address) {
		struct function_entry *function = range->value;

		found = line_of(lines, function->unit, &function->die, DW_AT_decl_file,
				DW_AT_decl_line);
	}
	return found.file ? found : source_lines__at(lines, address);
}

/* An inner copy is put after the one around it, and so replaces it at its own addresses. */
static void index_copies(struct source_lines *lines, Dwarf_Die *scope, struct copy_entry *parent,
			 unsigned int depth)
{
	Dwarf_Die child;

	if (depth > NESTING_MAX || dwarf_child(scope, &child))
		return;
	do {
		int tag = dwarf_tag(&child);
		struct copy_entry *entry;

		if (tag == DW_TAG_lexical_block || tag == DW_TAG_try_block ||
		    tag == DW_TAG_catch_block)
			index_copies(lines, &child, parent, depth + 1);
		if (tag != DW_TAG_inlined_subroutine)
			continue;
		entry = arena__alloc(&lines->arena, sizeof(*entry));
		if (!entry)
			return;
		*entry = (struct copy_entry){ .copy.parent = parent ? &parent->copy : NULL,
					      .parent = parent,
					      .die = child };
		put_ranges(&lines->copies, &child, entry);
		index_copies(lines, &child, entry, depth + 1);
	} while (!dwarf_siblingof(&child, &child));
}

/* Frees @name, which may be NULL. */
static const char *keep_name(struct source_lines *lines, char *name)
{
	const char *kept = name ? arena__text(&lines->arena, name, strlen(name)) : NULL;

	free(name);
	return kept ?: "unknown";
}

/* The linkage name gives the same text as the function's symbol would. */
static void name_copy(struct source_lines *lines, struct copy_entry *entry)
{
	struct inlined_copy *copy = &entry->copy;
	const char *raw;

	copy->linkage_name = dwarf_names__linkage(&entry->die);
	raw = copy->linkage_name ?: dwarf_diename(&entry->die);
	copy->name = keep_name(lines, raw && *raw ? raw_name__readable(raw) : NULL);
	copy->qualified_name =
		copy->linkage_name ?
			copy->name :
			keep_name(lines, dwarf_names__qualified(&lines->names, &entry->die));
}

const struct inlined_copy *source_lines__inlined_at(struct source_lines *lines, uint64_t address)
{
	const struct range *range = find_function(lines, address);
	struct function_entry *function = range ? range->value : NULL;
	struct copy_entry *found;

	if (!function)
		return NULL;
	if (!function->has_copies)
		index_copies(lines, &function->die, NULL, 0);
	function->has_copies = true;
	range = ranges__find(&lines->copies, address);
	if (!range)
		return NULL;
	found = range->value;
	for (struct copy_entry *entry = found; entry && !entry->copy.name; entry = entry->parent) {
		name_copy(lines, entry);
		dwarf_entrypc(&entry->die, &entry->copy.entry);
		entry->copy.call = line_of(lines, function->unit, &entry->die, DW_AT_call_file,
					   DW_AT_call_line);
		entry->copy.definition = line_of(lines, function->unit, &entry->die,
						 DW_AT_decl_file, DW_AT_decl_line);
	}
	return &found->copy;
}
