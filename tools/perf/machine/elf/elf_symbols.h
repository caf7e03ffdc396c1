/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What an ELF file adds to a symbol table. Each returns 0 or -ENOMEM. */
#pragma once

#include "machine/elf/eh_frame.h"
#include "machine/elf/symbol_table.h"

/* The symbols of .symtab and .dynsym that name code, with @bias added to their addresses. */
int elf_symbols__add(struct symbol_table *table, const struct elf_file *file, uint64_t bias);
/* An unnamed entry for each FDE. These give the functions of stripped code their bounds. */
int elf_symbols__add_fdes(struct symbol_table *table, const struct eh_frame *eh_frame);

/* The value of the symbol @name, or 0. */
uint64_t elf_symbols__value(const struct elf_file *file, const char *name);

/* A .symtab or .dynsym section. */
struct elf_symtab {
	Elf *elf;
	Elf_Data *symbols;
	size_t strings; /* the index of the section that holds the names */
};

/* The table is empty if @section is of another type. */
struct elf_symtab elf_symtab__of(const struct elf_file *file, Elf_Scn *section);
/* Returns the symbol's name, or NULL past the last. */
const char *elf_symtab__get(const struct elf_symtab *symtab, size_t index, GElf_Sym *symbol);
