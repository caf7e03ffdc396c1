// SPDX-License-Identifier: GPL-2.0-or-later
#include "machine/elf/symbol_table.h"

#include <assert.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/hash.h"
#include "base/search.h"
#include "base/text.h"
#include "machine/elf/raw_name.h"

#define ANY_UNIT UINT64_MAX

static bool is_thunk_name(const char *name)
{
	static const char *const prefixes[] = {
		"__x86_indirect_",
		"__x86_return_thunk",
		"__llvm_retpoline_",
		"__llvm_lvi_thunk_",
		"__llvm_external_retpoline_",
		"retbleed_return_thunk",
		"srso_return_thunk",
		"srso_safe_ret",
		"srso_alias_return_thunk",
		"srso_alias_safe_ret",
		"its_return_thunk",
	};

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		if (name[0] == prefixes[i][0] && text__after(name, prefixes[i]))
			return true;
	return false;
}

int symbol_table__add(struct symbol_table *table, const struct symbol_entry *entry)
{
	assert(!table->dso_name);
	if (entry->symbol.start >= entry->symbol.end)
		return 0;
	return vector__push(&table->entries, *entry);
}

/* The length of "f" in "f.cold" or "f.cold.1"; 0 for any other name. */
static size_t owner_name_length(const char *name)
{
	const char *suffix = name ? strstr(name, ".cold") : NULL;

	if (!suffix || (suffix[5] && suffix[5] != '.'))
		return 0;
	return suffix - name;
}

static bool is_better_owner(const struct symbol_entry *entry, const struct symbol_entry *known)
{
	/* Linkers turn hidden functions into local ones, and list them after the static ones. */
	return !known || known->symbol.binding == BINDING_LOCAL ||
	       entry->symbol.binding != BINDING_LOCAL;
}

/* Fills @owners with the entries that have the names in @wanted, by name and unit. */
static int index_owners(struct symbol_table *table, const struct hash *wanted, struct hash *owners)
{
	vector__for_each(entry, &table->entries) {
		uint64_t key;

		if (!entry->raw_name || entry->symbol.kind != SYMBOL_FUNCTION)
			continue;
		key = hash__bytes(entry->raw_name, raw_name__length(entry->raw_name));
		if (!hash__find(wanted, key, 0))
			continue;
		if (entry->symbol.binding == BINDING_LOCAL &&
		    hash__put(owners, key, entry->unit, entry))
			return -ENOMEM;
		if (is_better_owner(entry, hash__find(owners, key, ANY_UNIT)) &&
		    hash__put(owners, key, ANY_UNIT, entry))
			return -ENOMEM;
	}
	return 0;
}

/* Finds the owner of each "f.cold". It needs all aliases, since "f" may be any of them. */
static int match_cold_names(struct symbol_table *table)
{
	struct hash wanted = { 0 }, owners = { 0 };
	int err = 0;

	vector__for_each(entry, &table->entries) {
		size_t length = owner_name_length(entry->raw_name);

		if (length && !err)
			err = hash__put(&wanted, hash__bytes(entry->raw_name, length), 0, entry);
	}
	if (!err && wanted.count)
		err = index_owners(table, &wanted, &owners);
	vector__for_each(entry, &table->entries) {
		size_t length = owners.count ? owner_name_length(entry->raw_name) : 0;
		const struct symbol_entry *owner;
		uint64_t key;

		if (!length)
			continue;
		key = hash__bytes(entry->raw_name, length);
		owner = hash__find(&owners, key, entry->unit) ?: hash__find(&owners, key, ANY_UNIT);
		if (owner)
			entry->owner = owner->symbol.start;
	}
	hash__free(&wanted);
	hash__free(&owners);
	return err;
}

/*
 * Of several aliases, the one with the lowest penalty is chosen. Earlier tests
 * weigh more. perf prefers strong and long names, such as __libc_write. We prefer
 * the name that a programmer knows: exported, with few underscores, even if weak.
 */
static uint64_t alias_penalty(const struct symbol_entry *entry)
{
	uint64_t bits = entry->symbol.kind == SYMBOL_FUNCTION;

	bits = bits << 1 | !!(entry->traits & SYMBOL_IS_LABEL);
	bits = bits << 1 | !!(entry->traits & SYMBOL_IS_IFUNC);
	bits = bits << 1 | (entry->symbol.binding == BINDING_LOCAL);
	bits = bits << 8 | (uint8_t)strspn(entry->raw_name, "_");
	bits = bits << 1 | !!(entry->traits & SYMBOL_IS_OLD_VERSION);
	bits = bits << 1 | (entry->symbol.binding == BINDING_WEAK);
	return bits << 32 | (uint32_t)raw_name__length(entry->raw_name);
}

int symbol_entry__compare_aliases(const struct symbol_entry *a, const struct symbol_entry *b)
{
	uint64_t first, second;

	if (!a->raw_name || !b->raw_name)
		return three_way(!b->raw_name, !a->raw_name);
	first = alias_penalty(a);
	second = alias_penalty(b);
	if (first != second)
		return three_way(second, first);
	return strcmp(b->raw_name, a->raw_name);
}

static int compare_entries(const void *left, const void *right)
{
	const struct symbol_entry *a = left, *b = right;

	return three_way(a->symbol.start, b->symbol.start) ?: symbol_entry__compare_aliases(b, a);
}

/* C libraries give a function its public names as weak aliases. In C++ every template is weak. */
static bool is_weak_alias(const struct symbol_entry *entry)
{
	return entry->symbol.binding == BINDING_WEAK && !text__after(entry->raw_name, "_Z");
}

static bool was_folded(const struct symbol_entry *entry, const struct symbol_entry *best)
{
	const uint8_t alias_traits = SYMBOL_IS_LABEL | SYMBOL_IS_IFUNC | SYMBOL_IS_OLD_VERSION;

	return entry->raw_name && best->symbol.kind == SYMBOL_FUNCTION &&
	       entry->symbol.end == best->symbol.end &&
	       !((entry->traits | best->traits) & alias_traits) && !is_weak_alias(entry) &&
	       !is_weak_alias(best) && !raw_name__is_variant(entry->raw_name, best->raw_name);
}

/* The entries are sorted, with the best name first at each address. */
static int find_folded(struct symbol_table *table)
{
	const struct symbol_entry *best = NULL;

	vector__for_each(entry, &table->entries) {
		if (!best || best->symbol.start != entry->symbol.start)
			best = entry;
		else if (was_folded(entry, best) &&
			 vector__push(&table->folded,
				      (struct folded_name){ entry->symbol.start, entry->raw_name }))
			return -ENOMEM;
	}
	return 0;
}

/* Keeps the best name at each address, and drops labels and FDEs inside a named function. */
static void drop_redundant(struct symbol_table *table)
{
	struct symbol_entry *kept = NULL;
	uint64_t named_until = 0;
	size_t count = 0;

	vector__for_each(entry, &table->entries) {
		bool is_label = entry->traits & SYMBOL_IS_LABEL;

		if (kept && kept->symbol.start == entry->symbol.start) {
			/* If the address of an ifunc is taken, lld names its PLT entry. */
			kept->symbol.kind = max(kept->symbol.kind, entry->symbol.kind);
			if (kept->traits & SYMBOL_IS_LABEL && !is_label) {
				kept->symbol.end = entry->symbol.end;
				kept->traits &= ~SYMBOL_IS_LABEL;
			}
		} else if (entry->symbol.start >= named_until || (entry->raw_name && !is_label)) {
			if (kept && kept->traits & SYMBOL_IS_LABEL)
				kept->symbol.end = min(kept->symbol.end, entry->symbol.start);
			kept = &table->entries.items[count++];
			*kept = *entry;
		}
		if (kept && kept->raw_name && !(kept->traits & SYMBOL_IS_LABEL))
			named_until = max(named_until, kept->symbol.end);
	}
	table->entries.count = count;
}

static struct symbol_entry *innermost(struct symbol_entry *entry, uint64_t address)
{
	while (entry && address >= entry->symbol.end)
		entry = entry->enclosing;
	return entry;
}

static void link_to_owner(struct symbol_table *table, struct symbol_entry *entry)
{
	struct symbol_entry *owner = symbol_table__find(table, entry->owner);

	if (!owner || owner == entry || owner->symbol.kind != SYMBOL_FUNCTION ||
	    (owner->owner && !(owner->traits & SYMBOL_OWNER_IS_A_GUESS)))
		return;
	if (entry->traits & SYMBOL_OWNER_IS_A_GUESS)
		entry->symbol.possible_owner = &owner->symbol;
	else
		entry->symbol.function = &owner->symbol;
}

int symbol_table__finish(struct symbol_table *table, struct dso *dso, const char *dso_name)
{
	struct symbol_entry *previous = NULL;
	int err = match_cold_names(table);

	if (err)
		return err;
	table->dso_name = dso_name;
	vector__for_each(entry, &table->entries)
		if (entry->raw_name && entry->symbol.kind == SYMBOL_FUNCTION &&
		    is_thunk_name(entry->raw_name))
			entry->symbol.kind = SYMBOL_THUNK;
	vector__sort(&table->entries, compare_entries);
	err = find_folded(table);
	if (err)
		return err;
	drop_redundant(table);
	vector__for_each(entry, &table->entries) {
		entry->symbol.dso = dso;
		entry->symbol.unnamed = !entry->raw_name;
		entry->symbol.function = &entry->symbol;
		entry->enclosing = innermost(previous, entry->symbol.start);
		previous = entry;
	}
	vector__for_each(entry, &table->entries)
		if (entry->owner)
			link_to_owner(table, entry);
	return 0;
}

void symbol_table__free(struct symbol_table *table)
{
	vector__free(&table->entries);
	vector__free(&table->folded);
	arena__free(&table->names);
}

struct symbol_entry *symbol_table__find(const struct symbol_table *table, uint64_t address)
{
	struct symbol_entry *entries = table->entries.items;
	size_t next = first_where(i, table->entries.count, entries[i].symbol.start > address);

	return next ? innermost(&entries[next - 1], address) : NULL;
}

size_t symbol_table__folded(const struct symbol_table *table, uint64_t start,
			    const struct folded_name **first)
{
	const struct folded_name *names = table->folded.items;
	size_t low = first_where(i, table->folded.count, names[i].start >= start), high = low;

	while (high < table->folded.count && names[high].start == start)
		high++;
	*first = high > low ? &names[low] : NULL;
	return high - low;
}

static const char *make_name(struct symbol_table *table, const struct symbol_entry *entry)
{
	const struct symbol *symbol = &entry->symbol;
	const char *suffix = symbol->kind == SYMBOL_PLT ? "@plt" : "", *text;
	char *name, *whole;
	int length;

	if (!entry->raw_name) {
		length = asprintf(&whole, "%s+%#" PRIx64 "%s", table->dso_name, symbol->start,
				  suffix);
	} else {
		name = table->raw_names ?
			       strndup(entry->raw_name, raw_name__length(entry->raw_name)) :
			       raw_name__readable(entry->raw_name);
		length = name ? asprintf(&whole, "%s%s", name, suffix) : -1;
		free(name);
	}
	if (length < 0)
		return NULL;
	/* A made-up name is valid text already, and must not be escaped twice. */
	if (entry->raw_name)
		text = arena__text(&table->names, whole, length);
	else
		text = arena__copy(&table->names, whole, length);
	free(whole);
	return text;
}

static struct symbol *owner_of(struct symbol *symbol)
{
	return symbol->function != symbol ? symbol->function : symbol->possible_owner;
}

void symbol_table__name(struct symbol_table *table, struct symbol_entry *entry)
{
	for (struct symbol *symbol = &entry->symbol; symbol && !symbol->name;
	     symbol = owner_of(symbol))
		symbol->name =
			make_name(table, container_of(symbol, struct symbol_entry, symbol)) ?:
				"unknown";
	__atomic_store_n(&entry->ready, true, __ATOMIC_RELEASE);
}
