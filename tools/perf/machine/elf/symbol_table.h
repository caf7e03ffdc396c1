/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The functions of a dso, by address. Every source adds what it knows, in any
 * order, and symbol_table__finish() settles aliases, sizes and cold parts.
 */
#pragma once

#include "base/arena.h"
#include "base/vector.h"
#include "machine/elf/symbol.h"

enum symbol_trait {
	SYMBOL_IS_LABEL = 1 << 0, /* it has no size, so it ends at the next symbol */
	SYMBOL_IS_IFUNC = 1 << 1, /* its code is a resolver; the name is that of what it picks */
	SYMBOL_IS_OLD_VERSION = 1 << 2, /* f@VERSION, not f@@VERSION */
	SYMBOL_OWNER_IS_A_GUESS = 1 << 3, /* see symbol.possible_owner */
};

struct symbol_entry {
	struct symbol symbol; /* its name is NULL until the first lookup */
	const char *raw_name; /* lasts as long as the table; NULL if only an FDE describes it */
	uint64_t owner; /* an address in the function whose cold part this is, or 0 */
	struct symbol_entry *enclosing; /* the entry that it starts inside, or NULL */
	uint32_t unit; /* which source file a local symbol is from */
	uint8_t traits; /* enum symbol_trait */
	bool ready; /* it has its name, and so do its owners; read and set atomically */
};

/*
 * Linkers and compilers fold functions that have the same code into one, which then has several
 * names. This is one of those that lost. A file does not say whether it was folded or is an
 * alias that the programmer made, so only the usual kinds of alias are left out.
 */
struct folded_name {
	uint64_t start;
	const char *raw_name;
};

struct symbol_table {
	VECTOR(struct symbol_entry) entries; /* once finished: by start, and no two share one */
	VECTOR(struct folded_name) folded; /* once finished: by start; a name may occur twice */
	const char *dso_name; /* for making up names; set when the table is finished */
	bool raw_names; /* names are not demangled; set it before any lookup */
	struct arena names;
};

int symbol_table__add(struct symbol_table *table, const struct symbol_entry *entry);
/* Positive if @a is the better name for an address. */
int symbol_entry__compare_aliases(const struct symbol_entry *a, const struct symbol_entry *b);
/* No entry may be added after this. @dso_name is valid text that outlasts the table. */
int symbol_table__finish(struct symbol_table *table, struct dso *dso, const char *dso_name);
void symbol_table__free(struct symbol_table *table);

/* The innermost entry around @address, or NULL. */
struct symbol_entry *symbol_table__find(const struct symbol_table *table, uint64_t address);
/* The folded names of the function at @start: returns their number, and sets *@first. */
size_t symbol_table__folded(const struct symbol_table *table, uint64_t start,
			    const struct folded_name **first);
/* Demangling is slow, so an entry gets its name only here. One thread may call this at a time. */
void symbol_table__name(struct symbol_table *table, struct symbol_entry *entry);
