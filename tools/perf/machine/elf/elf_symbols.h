/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What an ELF file adds to a symbol table. Each returns 0 or -ENOMEM. */
#pragma once

#include "machine/elf/eh_frame.h"
#include "machine/elf/symbol_table.h"

/* The code in .symtab and .dynsym, moved by @bias. */
int elf_symbols__add(struct symbol_table *table, const struct elf_file *file, uint64_t bias);
int elf_symbols__add_fdes(struct symbol_table *table, const struct eh_frame *frames);
/* After the symbols, which name the entries of ifuncs. */
int elf_symbols__add_plt(struct symbol_table *table, const struct elf_file *file);

/* The value of the symbol @name, or 0. */
uint64_t elf_symbols__value(const struct elf_file *file, const char *name);

struct elf_symtab {
	Elf *elf;
	Elf_Data *symbols;
	size_t strings; /* the section of the names */
};

/* Any other @section gives a table with no symbols. */
struct elf_symtab elf_symtab__of(const struct elf_file *file, Elf_Scn *section);
/* Returns the symbol's name, or NULL past the last. */
const char *elf_symtab__get(const struct elf_symtab *symtab, size_t index, GElf_Sym *symbol);
