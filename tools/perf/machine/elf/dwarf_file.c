// SPDX-License-Identifier: GPL-2.0-or-later
#include "machine/elf/dwarf_file.h"

#include <dwarf.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/error.h"
#include "base/text.h"
#include "machine/elf/debug_sections.h"

static Dwarf *open_needed_sections(struct elf_file *file)
{
	debug_sections__keep_needed(file);
	return dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
}

static bool open_file(struct dwarf_file *dwarf, const struct search_paths *paths,
		      const struct elf_file *file, bool whole)
{
	*dwarf = (struct dwarf_file){ 0 };
	if (!file->path || !elf_file__has_dwarf(file) ||
	    elf_file__open(&dwarf->file, file->path, &file->build_id))
		return false;
	if (!locate__shared_debug_file(paths, &dwarf->file, &dwarf->shared_file))
		dwarf->shared = open_needed_sections(&dwarf->shared_file);
	dwarf->dwarf = whole ? dwarf_begin_elf(dwarf->file.elf, DWARF_C_READ, NULL) :
			       open_needed_sections(&dwarf->file);
	if (!dwarf->dwarf) {
		dwarf_file__close(dwarf);
		return false;
	}
	if (dwarf->shared)
		dwarf_setalt(dwarf->dwarf, dwarf->shared);
	return true;
}

bool dwarf_file__open(struct dwarf_file *dwarf, const struct search_paths *paths,
		      const struct elf_file *file)
{
	return open_file(dwarf, paths, file, false);
}

bool dwarf_file__open_whole(struct dwarf_file *dwarf, const struct search_paths *paths,
			    const struct elf_file *file)
{
	return open_file(dwarf, paths, file, true);
}

void dwarf_file__close(struct dwarf_file *dwarf)
{
	dwarf_end(dwarf->dwarf);
	dwarf_end(dwarf->shared);
	elf_file__close(&dwarf->file);
	elf_file__close(&dwarf->shared_file);
	ranges__free(&dwarf->unit_ranges);
	hash__free(&dwarf->units);
	hash__free(&dwarf->paths);
	hash__free(&dwarf->paths_by_text);
	arena__free(&dwarf->arena);
	*dwarf = (struct dwarf_file){ 0 };
}

static void index_unit_ranges(struct dwarf_file *dwarf)
{
	Dwarf_CU *unit = NULL;
	Dwarf_Die die;

	dwarf->has_unit_ranges = true;
	while (!dwarf_get_units(dwarf->dwarf, unit, &unit, NULL, NULL, &die, NULL)) {
		struct range range = { .bias = dwarf_dieoffset(&die) };
		Dwarf_Addr base;

		/* Linkers leave the code that they discard at address 0. */
		for (ptrdiff_t at = 0;
		     (at = dwarf_ranges(&die, at, &base, &range.start, &range.end)) > 0;)
			if (range.start && ranges__put(&dwarf->unit_ranges, &range))
				return;
	}
}

/* .debug_aranges leads straight to a unit, but clang and Go do not write that section. */
static bool find_unit_die(struct dwarf_file *dwarf, uint64_t address, Dwarf_Die *die)
{
	const struct range *range;

	if (dwarf_addrdie(dwarf->dwarf, address, die))
		return true;
	if (!dwarf->has_unit_ranges)
		index_unit_ranges(dwarf);
	range = ranges__find(&dwarf->unit_ranges, address);
	return range && dwarf_offdie(dwarf->dwarf, range->bias, die);
}

struct dwarf_unit *dwarf_file__unit(struct dwarf_file *dwarf, uint64_t address)
{
	struct dwarf_unit *unit;
	Dwarf_Die die;

	if (!find_unit_die(dwarf, address, &die))
		return NULL;
	unit = hash__find_or_add(&dwarf->units, dwarf_dieoffset(&die), 0, &dwarf->arena,
				 sizeof(*unit));
	if (unit && !unit->die.addr)
		unit->die = die;
	return unit;
}

static const char *string_of(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr(die, name, &attribute));
}

/* libdw opens the .dwo itself, and would wait for ever if that were a FIFO. */
static bool is_regular_file(const char *folder, const char *name)
{
	char path[PATH_MAX];
	struct stat status;

	if (name[0] == '/')
		folder = "";
	return folder && !text__format_path(path, "%s/%s", folder, name) && !stat(path, &status) &&
	       S_ISREG(status.st_mode);
}

Dwarf_Die *dwarf_file__tree(struct dwarf_file *dwarf, struct dwarf_unit *unit)
{
	const char *dwo;
	Dwarf_Die split;

	if (unit->has_tree)
		return &unit->tree;
	unit->has_tree = true;
	unit->tree = unit->die;
	dwo = string_of(&unit->die, DW_AT_dwo_name) ?: string_of(&unit->die, DW_AT_GNU_dwo_name);
	if (!dwo)
		return &unit->tree;
	if (is_regular_file(string_of(&unit->die, DW_AT_comp_dir), dwo) &&
	    !dwarf_cu_info(unit->die.cu, NULL, NULL, NULL, &split, NULL, NULL, NULL) &&
	    split.addr) {
		unit->tree = split;
	} else if (!dwarf->warned_of_dwo) {
		warning("%s is missing or from another build, so inlined functions are not shown",
			dwo);
		dwarf->warned_of_dwo = true;
	}
	return &unit->tree;
}

static char *keep_path(struct dwarf_file *dwarf, const char *path)
{
	size_t size = strlen(path);
	uint64_t key = hash__bytes(path, size);
	char *text = hash__find(&dwarf->paths_by_text, key, size);

	if (text)
		return text;
	text = arena__text(&dwarf->arena, path, size);
	return text && !hash__put(&dwarf->paths_by_text, key, size, text) ? text : NULL;
}

const char *dwarf_file__path(struct dwarf_file *dwarf, Dwarf_Die *unit, const char *name)
{
	char *text = hash__find(&dwarf->paths, (uintptr_t)name, (uintptr_t)unit->addr), *joined;
	const char *folder;
	bool whole;

	if (text || !name)
		return text;
	folder = string_of(unit, DW_AT_comp_dir);
	whole = name[0] == '/' || !folder || text__after(name, folder);
	if (asprintf(&joined, "%s%s%s", whole ? "" : folder, whole ? "" : "/", name) < 0)
		return NULL;
	text = keep_path(dwarf, joined);
	free(joined);
	if (text && hash__put(&dwarf->paths, (uintptr_t)name, (uintptr_t)unit->addr, text))
		return NULL;
	return text;
}

/* dwarf_decl_file() treats file 0 as no file, but in DWARF 5 it is the unit's main file. */
const char *dwarf_file__attribute_path(struct dwarf_file *dwarf, struct dwarf_unit *unit,
				       Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;
	Dwarf_Files *files;
	Dwarf_Half version;
	Dwarf_Word index;
	Dwarf_Die owner;

	if (dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &index) ||
	    !dwarf_cu_die(attribute.cu, &owner, &version, NULL, NULL, NULL, NULL, NULL) ||
	    (!index && version < 5))
		return NULL;
	/* A split unit uses the line table of its skeleton. */
	if (attribute.cu == unit->tree.cu)
		owner = unit->die;
	if (dwarf_getsrcfiles(&owner, &files, NULL))
		return NULL;
	return dwarf_file__path(dwarf, &owner, dwarf_filesrc(files, index, NULL, NULL));
}
