// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * PLT entries have no symbols, and their size and order depend on the linker
 * and its options. So they are found by their code. Each starts on an 8-byte
 * boundary, perhaps with endbr, and then either reads a GOT slot, which a
 * relocation names, or pushes the number of that relocation for the resolver.
 * Whatever comes before the first entry is the header.
 */
#include "machine/elf/plt.h"

#include <errno.h>

#include "base/hash.h"
#include "base/ranges.h"
#include "machine/elf/elf_symbols.h"

#define ENTRY_ALIGNMENT 8
#define NO_NAME "" /* of an ifunc that has no symbol */

/* The second key of plt.names says what the first is. */
enum key {
	BY_SLOT, /* the address of a GOT slot */
	BY_NUMBER, /* what an entry pushes for the lazy resolver */
	BY_RESOLVER, /* the address of an ifunc's resolver */
};

struct plt {
	struct symbol_table *table;
	const struct elf_file *file;
	struct hash names; /* raw names of the targets of entries */
	uint64_t got; /* what %ebx holds in 32-bit code */
};

static int index_ifuncs(struct plt *plt)
{
	struct hash best = { 0 };
	int err = 0;

	vector__for_each(entry, &plt->table->entries) {
		const struct symbol_entry *known;

		if (err || !(entry->traits & SYMBOL_IS_IFUNC))
			continue;
		known = hash__find(&best, entry->symbol.start, 0);
		if (known && symbol_entry__compare_aliases(entry, known) <= 0)
			continue;
		err = hash__put(&best, entry->symbol.start, 0, entry);
		if (!err)
			err = hash__put(&plt->names, entry->symbol.start, BY_RESOLVER,
					(void *)entry->raw_name);
	}
	hash__free(&best);
	return err;
}

static bool get_relocation(const struct section *section, Elf_Data *data, int index,
			   GElf_Rela *relocation)
{
	GElf_Rel plain;

	if (section->header.sh_type == SHT_RELA)
		return gelf_getrela(data, index, relocation);
	if (!gelf_getrel(data, index, &plain))
		return false;
	*relocation = (GElf_Rela){ .r_offset = plain.r_offset, .r_info = plain.r_info };
	return true;
}

/* NULL unless the relocation fills a slot that an entry could jump through. */
static const char *target_name(const struct plt *plt, const struct elf_symtab *symtab,
			       const GElf_Rela *relocation)
{
	bool is_64 = plt->file->header.e_machine == EM_X86_64;
	uint64_t type = GELF_R_TYPE(relocation->r_info);
	GElf_Sym symbol;

	if (type == (is_64 ? R_X86_64_IRELATIVE : R_386_IRELATIVE))
		return hash__find(&plt->names, relocation->r_addend, BY_RESOLVER) ?: NO_NAME;
	/* These two have the same numbers on i386. */
	if (type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT)
		return elf_symtab__get(symtab, GELF_R_SYM(relocation->r_info), &symbol);
	return NULL;
}

static int index_relocations(struct plt *plt, const struct section *section)
{
	Elf_Scn *symbols = elf_getscn(plt->file->elf, section->header.sh_link);
	struct elf_symtab symtab = elf_symtab__of(plt->file, symbols);
	Elf_Data *data = elf_getdata(section->handle, NULL);
	bool numbered = strstr(section->name, ".plt");
	size_t step = section->header.sh_type == SHT_REL ? sizeof(Elf32_Rel) : 1;
	GElf_Rela relocation;

	for (int i = 0; get_relocation(section, data, i, &relocation); i++) {
		void *name = (void *)target_name(plt, &symtab, &relocation);

		if (name && (hash__put(&plt->names, relocation.r_offset, BY_SLOT, name) ||
			     (numbered && hash__put(&plt->names, i * step, BY_NUMBER, name))))
			return -ENOMEM;
	}
	return 0;
}

static bool skip(struct cursor *code, const char *opcode)
{
	size_t size = strlen(opcode);

	return code->left >= size && !memcmp(code->at, opcode, size) && cursor__take(code, size);
}

/* The name of the entry that starts with @code, at @address; NULL if none does. */
static const char *entry_name(const struct plt *plt, struct cursor code, uint64_t address)
{
	bool has_endbr = skip(&code, "\xf3\x0f\x1e\xfa") || skip(&code, "\xf3\x0f\x1e\xfb");
	uint64_t base;

	address += has_endbr ? 4 : 0;
	if (has_endbr && (skip(&code, "\x68") || skip(&code, "\x41\xbb"))) /* push; mov to %r11d */
		return hash__find(&plt->names, cursor__u32(&code), BY_NUMBER);
	if (skip(&code, "\xf2")) /* bnd */
		address++;
	if (skip(&code, "\xff\x25")) /* jmp *slot */
		base = plt->file->header.e_machine == EM_X86_64 ? address + 6 : 0;
	else if (skip(&code, "\x4c\x8b\x1d")) /* mov slot, %r11: for a retpoline */
		base = address + 7;
	else if (skip(&code, "\xff\xa3")) /* jmp *slot(%ebx) */
		base = plt->got;
	else
		return NULL;
	return hash__find(&plt->names, base + (int32_t)cursor__u32(&code), BY_SLOT);
}

static int add_entries(struct plt *plt, const struct section *section)
{
	struct cursor code = elf_file__contents(plt->file, section);
	uint64_t address = section->header.sh_addr, end = range_end(address, code.left);
	struct symbol_entry entry = {
		.symbol = { .start = address, .kind = SYMBOL_PLT_HEADER },
		.raw_name = section->name,
	};

	for (; code.left; cursor__take(&code, ENTRY_ALIGNMENT), address += ENTRY_ALIGNMENT) {
		const char *name = entry_name(plt, code, address);

		if (!name)
			continue;
		entry.symbol.end = address;
		if (symbol_table__add(plt->table, &entry))
			return -ENOMEM;
		entry.symbol = (struct symbol){ .start = address,
						.kind = SYMBOL_PLT,
						.binding = BINDING_GLOBAL };
		entry.raw_name = *name ? name : NULL;
	}
	entry.symbol.end = end;
	return symbol_table__add(plt->table, &entry);
}

static bool is_plt(const struct section *section)
{
	return section->header.sh_flags & SHF_EXECINSTR &&
	       (!strncmp(section->name, ".plt", 4) || !strcmp(section->name, ".iplt"));
}

int plt__add_symbols(struct symbol_table *table, const struct elf_file *file)
{
	struct plt plt = { .table = table, .file = file };
	struct section section;
	int err;

	if (!elf_file__is_x86(file))
		return 0;
	if (elf_file__find_section(file, ".got.plt", &section) ||
	    elf_file__find_section(file, ".got", &section))
		plt.got = section.header.sh_addr;
	err = index_ifuncs(&plt);
	for (section.handle = NULL; !err && elf_file__next_section(file, &section);)
		if (section.header.sh_flags & SHF_ALLOC &&
		    (section.header.sh_type == SHT_RELA || section.header.sh_type == SHT_REL))
			err = index_relocations(&plt, &section);
	for (section.handle = NULL; !err && elf_file__next_section(file, &section);)
		if (is_plt(&section))
			err = add_entries(&plt, &section);
	hash__free(&plt.names);
	return err;
}
