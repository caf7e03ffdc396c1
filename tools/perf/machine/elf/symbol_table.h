/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The functions of a dso, by address. Every source adds what it knows, in any
 * order, and symbol_table__finish() settles aliases, sizes and cold parts.
 */
#pragma once

#include "base/arena.h"
#include "base/vector.h"
#include "machine/dso.h"

enum symbol_trait {
	SYMBOL_IS_LABEL = 1 << 0, /* it has no size: its end is only a limit */
	SYMBOL_IS_IFUNC = 1 << 1, /* it names what the code at its address chooses */
	SYMBOL_IS_OLD_VERSION = 1 << 2,
	SYMBOL_OWNER_IS_A_GUESS = 1 << 3,
};

struct symbol_entry {
	struct symbol symbol; /* its name is NULL until the first lookup */
	const char *raw_name; /* lasts as long as the table; NULL for a bare FDE */
	uint64_t owner; /* an address in the function whose cold part this is, or 0 */
	struct symbol_entry *enclosing;
	uint32_t unit; /* which source file a local symbol is from */
	uint8_t traits;
	bool ready; /* it is named, and so are those that it points to */
};

struct symbol_table {
	VECTOR(struct symbol_entry) entries;
	struct arena names;
};

/* Demangled, and without a version. The caller frees the result. */
char *symbol_name__readable(const char *raw_name);

int symbol_table__add(struct symbol_table *table, const struct symbol_entry *entry);
/* Positive if @a is the better name for an address. */
int symbol_entry__compare_aliases(const struct symbol_entry *a, const struct symbol_entry *b);
int symbol_table__finish(struct symbol_table *table, struct dso *dso);
void symbol_table__free(struct symbol_table *table);

/* The innermost entry around @address, or NULL. */
struct symbol_entry *symbol_table__find(const struct symbol_table *table, uint64_t address);
/* Makes an entry ready to hand out. One thread at a time. */
void symbol_table__name(struct symbol_table *table, struct symbol_entry *entry);
