// SPDX-License-Identifier: GPL-2.0-or-later
#include "machine/elf/elf_symbols.h"

#include <limits.h>

#include "base/ranges.h"

#define VERSION_IS_HIDDEN 0x8000

struct elf_symtab elf_symtab__of(const struct elf_file *file, Elf_Scn *section)
{
	GElf_Shdr header;

	if (!gelf_getshdr(section, &header) ||
	    (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM))
		return (struct elf_symtab){ 0 };
	return (struct elf_symtab){ file->elf, elf_getdata(section, NULL), header.sh_link };
}

const char *elf_symtab__get(const struct elf_symtab *symtab, size_t index, GElf_Sym *symbol)
{
	if (index > INT_MAX || !gelf_getsym(symtab->symbols, index, symbol))
		return NULL;
	return elf_strptr(symtab->elf, symtab->strings, symbol->st_name) ?: "";
}

static enum symbol_binding binding_of(const GElf_Sym *symbol)
{
	switch (GELF_ST_BIND(symbol->st_info)) {
	case STB_LOCAL:
		return BINDING_LOCAL;
	case STB_WEAK:
		return BINDING_WEAK;
	default:
		return BINDING_GLOBAL;
	}
}

/* Fills in the bounds and traits of a symbol that names code; false for any other. */
static bool describe(const struct elf_file *file, const GElf_Sym *symbol,
		     struct symbol_entry *entry)
{
	int type = GELF_ST_TYPE(symbol->st_info);
	const char *name = entry->raw_name, *version = strchr(name, '@');
	uint64_t start = symbol->st_value;
	GElf_Shdr section;

	if (type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_NOTYPE)
		return false;
	/* Skip assemblers' local labels, and Arm's mapping symbols such as $d. */
	if (!*name || (type == STT_NOTYPE && (name[0] == '$' || name[0] == '.')))
		return false;
	if (!gelf_getshdr(elf_getscn(file->elf, symbol->st_shndx), &section) ||
	    !(section.sh_flags & SHF_EXECINSTR) || start < section.sh_addr)
		return false;
	if (file->header.e_machine == EM_ARM)
		start &= ~1ULL; /* the low bit marks Thumb code */
	entry->symbol.start = start;
	entry->symbol.end = symbol->st_size ? range_end(start, symbol->st_size) :
					      range_end(section.sh_addr, section.sh_size);
	entry->symbol.binding = binding_of(symbol);
	entry->traits = (symbol->st_size ? 0 : SYMBOL_IS_LABEL) |
			(type == STT_GNU_IFUNC ? SYMBOL_IS_IFUNC : 0) |
			(version && version[1] != '@' ? SYMBOL_IS_OLD_VERSION : 0);
	return true;
}

static int add_section(struct symbol_table *table, const struct elf_file *file,
		       const struct section *section, uint64_t bias)
{
	struct elf_symtab symtab = elf_symtab__of(file, section->handle);
	Elf_Data *versions = NULL;
	struct section found;
	uint32_t unit = 0;
	const char *name;
	GElf_Sym symbol;
	int err = 0;

	if (section->header.sh_type == SHT_DYNSYM &&
	    elf_file__find_section(file, ".gnu.version", &found))
		versions = elf_getdata(found.handle, NULL);
	for (size_t i = 1; !err && (name = elf_symtab__get(&symtab, i, &symbol)); i++) {
		struct symbol_entry entry = { .raw_name = name, .unit = unit };
		GElf_Versym version;

		unit += GELF_ST_TYPE(symbol.st_info) == STT_FILE;
		if (!describe(file, &symbol, &entry))
			continue;
		if (gelf_getversym(versions, i, &version) && version & VERSION_IS_HIDDEN)
			entry.traits |= SYMBOL_IS_OLD_VERSION;
		entry.symbol.start += bias;
		entry.symbol.end += bias;
		err = symbol_table__add(table, &entry);
	}
	return err;
}

int elf_symbols__add(struct symbol_table *table, const struct elf_file *file, uint64_t bias)
{
	struct section section = { 0 };
	int err = 0;

	while (!err && elf_file__next_section(file, &section))
		err = add_section(table, file, &section, bias);
	return err;
}

int elf_symbols__add_fdes(struct symbol_table *table, const struct eh_frame *eh_frame)
{
	vector__for_each(fde, &eh_frame->fdes) {
		struct symbol_entry entry = {
			.symbol = { .start = fde->start, .end = fde->end },
			.owner = fde->owner,
			.traits = fde->owner_is_certain ? 0 : SYMBOL_OWNER_IS_A_GUESS,
		};
		int err = symbol_table__add(table, &entry);

		if (err)
			return err;
	}
	return 0;
}

uint64_t elf_symbols__value(const struct elf_file *file, const char *name)
{
	struct section section = { 0 };

	while (elf_file__next_section(file, &section)) {
		struct elf_symtab symtab = elf_symtab__of(file, section.handle);
		const char *found;
		GElf_Sym symbol;

		for (size_t i = 1; (found = elf_symtab__get(&symtab, i, &symbol)); i++)
			if (!strcmp(found, name))
				return symbol.st_value;
	}
	return 0;
}
