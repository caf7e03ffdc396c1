// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A trace touches few of a library's compilation units, so nothing is read
 * ahead: .debug_aranges leads to a unit, whose functions are indexed on the
 * first visit. clang writes no such section; then the units' own ranges are indexed.
 */
#include "machine/elf/source_lines.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <stdio.h>

#include "base/arena.h"
#include "base/hash.h"
#include "base/ranges.h"
#include "base/text.h"
#include "machine/elf/locate.h"

struct source_lines {
	struct elf_file file;
	Dwarf *dwarf;
	struct elf_file shared_file; /* where dwz moved the common parts; closed if there is none */
	Dwarf *shared; /* of @shared_file, or NULL */
	struct ranges units; /* the bias is the offset of the unit's DIE */
	bool has_units; /* @units has been filled */
	struct hash indexed_units; /* the units whose functions are in @functions, by offset */
	struct hash functions; /* Dwarf_Die, by address */
	struct hash paths; /* text, by libdw's pointers to the name and the folder */
	struct arena arena;
};

/*
 * When libdw opens a file, it decompresses every debug section, and later follows
 * .gnu_debugaltlink without our checks. Marking a section as empty prevents both.
 */
static Dwarf *open_needed_sections(const struct elf_file *file)
{
	static const char *const unneeded[] = {
		"debug_loc", "debug_mac", "debug_frame", "debug_pub", "debug_types", "debugaltlink",
	};
	struct section section = { 0 };

	while (elf_file__next_section(file, &section)) {
		section.header.sh_type = SHT_NOBITS;
		for (size_t i = 0; i < ARRAY_SIZE(unneeded); i++)
			if (strstr(section.name, unneeded[i]))
				gelf_update_shdr(section.handle, &section.header);
	}
	return dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
}

struct source_lines *source_lines__new(const struct search_paths *paths,
				       const struct elf_file *file)
{
	struct source_lines *lines;

	if (!file->path || !(elf_file__has_section(file, ".debug_info") ||
			     elf_file__has_section(file, ".zdebug_info")))
		return NULL;
	lines = calloc(1, sizeof(*lines));
	if (!lines)
		return NULL;
	if (!elf_file__open(&lines->file, file->path, &file->build_id)) {
		if (!locate__shared_debug_file(paths, &lines->file, &lines->shared_file))
			lines->shared = open_needed_sections(&lines->shared_file);
		lines->dwarf = open_needed_sections(&lines->file);
	}
	if (!lines->dwarf) {
		source_lines__delete(lines);
		return NULL;
	}
	if (lines->shared)
		dwarf_setalt(lines->dwarf, lines->shared);
	return lines;
}

void source_lines__delete(struct source_lines *lines)
{
	if (!lines)
		return;
	dwarf_end(lines->dwarf);
	dwarf_end(lines->shared);
	elf_file__close(&lines->file);
	elf_file__close(&lines->shared_file);
	ranges__free(&lines->units);
	hash__free(&lines->indexed_units);
	hash__free(&lines->functions);
	hash__free(&lines->paths);
	arena__free(&lines->arena);
	free(lines);
}

static void index_units(struct source_lines *lines)
{
	Dwarf_CU *unit = NULL;
	Dwarf_Die die;

	lines->has_units = true;
	while (!dwarf_get_units(lines->dwarf, unit, &unit, NULL, NULL, &die, NULL)) {
		struct range range = { .bias = dwarf_dieoffset(&die) };
		Dwarf_Addr base;

		/* Linkers leave the code that they discard at address 0. */
		for (ptrdiff_t at = 0;
		     (at = dwarf_ranges(&die, at, &base, &range.start, &range.end)) > 0;)
			if (range.start && ranges__put(&lines->units, &range))
				return;
	}
}

static bool find_unit(struct source_lines *lines, uint64_t address, Dwarf_Die *unit)
{
	const struct range *range;

	if (dwarf_addrdie(lines->dwarf, address, unit))
		return true;
	if (!lines->has_units)
		index_units(lines);
	range = ranges__find(&lines->units, address);
	return range && dwarf_offdie(lines->dwarf, range->bias, unit);
}

static const char *full_path(struct source_lines *lines, Dwarf_Die *unit, const char *name)
{
	Dwarf_Attribute attribute;
	const char *folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
	char *text = hash__find(&lines->paths, (uintptr_t)name, (uintptr_t)folder), *joined;
	bool whole;

	if (text || !name)
		return text;
	whole = name[0] == '/' || !folder || text__after(name, folder);
	if (asprintf(&joined, "%s%s%s", whole ? "" : folder, whole ? "" : "/", name) < 0)
		return NULL;
	text = arena__text(&lines->arena, joined, strlen(joined));
	free(joined);
	if (text && hash__put(&lines->paths, (uintptr_t)name, (uintptr_t)folder, text))
		return NULL;
	return text;
}

struct source_line source_lines__at(struct source_lines *lines, uint64_t address)
{
	Dwarf_Line *line;
	Dwarf_Die unit;
	int number;

	if (!find_unit(lines, address, &unit))
		return (struct source_line){ 0 };
	line = dwarf_getsrc_die(&unit, address);
	if (dwarf_lineno(line, &number))
		return (struct source_line){ 0 };
	return (struct source_line){ full_path(lines, &unit, dwarf_linesrc(line, NULL, NULL)),
				     number };
}

static int index_function(Dwarf_Die *function, void *context)
{
	struct source_lines *lines = context;
	Dwarf_Addr base, start, end;

	for (ptrdiff_t at = 0; (at = dwarf_ranges(function, at, &base, &start, &end)) > 0;) {
		Dwarf_Die *copy = arena__alloc(&lines->arena, sizeof(*copy));

		if (!copy || hash__put(&lines->functions, start, 0, copy))
			return DWARF_CB_ABORT;
		*copy = *function;
	}
	return DWARF_CB_OK;
}

/* dwarf_decl_file() treats file 0 as no file, but in DWARF 5 it is the unit's main file. */
static const char *declaring_file(struct source_lines *lines, Dwarf_Die *function)
{
	Dwarf_Attribute attribute;
	Dwarf_Files *files;
	Dwarf_Half version;
	Dwarf_Word index;
	Dwarf_Die unit;

	if (dwarf_formudata(dwarf_attr_integrate(function, DW_AT_decl_file, &attribute), &index) ||
	    !dwarf_cu_die(attribute.cu, &unit, &version, NULL, NULL, NULL, NULL, NULL) ||
	    (!index && version < 5) || dwarf_getsrcfiles(&unit, &files, NULL))
		return NULL;
	return full_path(lines, &unit, dwarf_filesrc(files, index, NULL, NULL));
}

struct source_line source_lines__of_function(struct source_lines *lines, uint64_t address)
{
	Dwarf_Die unit, *function;
	const char *file;
	int number;

	if (!find_unit(lines, address, &unit))
		return (struct source_line){ 0 };
	if (!hash__find(&lines->indexed_units, dwarf_dieoffset(&unit), 0) &&
	    !hash__put(&lines->indexed_units, dwarf_dieoffset(&unit), 0, lines))
		dwarf_getfuncs(&unit, index_function, lines, 0);
	function = hash__find(&lines->functions, address, 0);
	if (function && !dwarf_decl_line(function, &number) &&
	    (file = declaring_file(lines, function)))
		return (struct source_line){ file, number };
	return source_lines__at(lines, address);
}
