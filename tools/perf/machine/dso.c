// SPDX-License-Identifier: GPL-2.0-or-later
#include "machine/dso.h"

#include <errno.h>

#include "base/text.h"
#include "machine/dso_state.h"
#include "machine/elf/raw_name.h"

static struct dso_state *loaded(struct dso *dso)
{
	dso__load(dso__state(dso));
	return dso__state(dso);
}

struct symbol *dso__find_symbol(struct dso *dso, uint64_t address)
{
	struct dso_state *state = loaded(dso);
	struct symbol_entry *entry = symbol_table__find(&state->contents.symbols, address);

	if (!entry) {
		const struct range *range = ranges__find(&state->contents.generated, address);

		return range ? &((struct generated_symbol *)range->value)->symbol : &state->unknown;
	}
	if (!__atomic_load_n(&entry->ready, __ATOMIC_ACQUIRE)) {
		pthread_mutex_lock(&state->lock);
		symbol_table__name(&state->contents.symbols, entry);
		pthread_mutex_unlock(&state->lock);
	}
	return &entry->symbol;
}

struct symbol *dso__next_symbol(struct dso *dso, size_t *position)
{
	const struct symbol_table *table = &loaded(dso)->contents.symbols;

	if (*position >= table->entries.count)
		return NULL;
	return dso__find_symbol(dso, table->entries.items[(*position)++].symbol.start);
}

const char *symbol__linkage_name(const struct symbol *symbol)
{
	return container_of(symbol, const struct symbol_entry, symbol)->raw_name;
}

/* Several raw names may give one text, as the two constructors of a C++ class do. */
static int is_new_name(struct hash *seen, const char *name)
{
	uint64_t key = hash__bytes(name, strlen(name));

	if (hash__find(seen, key, 0))
		return 0;
	return hash__put(seen, key, 0, seen) ?: 1;
}

int symbol__folded_names(const struct symbol *function,
			 int (*take)(void *context, const char *name), void *context)
{
	const struct folded_name *names;
	size_t count = symbol_table__folded(&loaded(function->dso)->contents.symbols,
					    function->start, &names);
	struct hash seen = { 0 };
	int err = count ? is_new_name(&seen, function->name) : 0;

	for (size_t i = 0; i < count && err >= 0; i++) {
		char *readable = raw_name__readable(names[i].raw_name);
		char *text = readable ? text__from_bytes(readable, strlen(readable)) : NULL;

		err = text ? is_new_name(&seen, text) : -ENOMEM;
		if (err > 0)
			err = take(context, text);
		free(text);
		free(readable);
	}
	hash__free(&seen);
	return min(err, 0);
}

size_t dso__read_code(struct dso *dso, uint64_t address, uint8_t *bytes, size_t size)
{
	struct dso_state *state = dso__state(dso);
	size_t count = dso__read_patched(state, address, bytes, size);

	if (size && !count && !state->contents.binary.elf && !dso->is_written)
		__atomic_store_n(&state->lacked_code, true, __ATOMIC_RELAXED);
	return count;
}

static const struct jit_function *jit_function_of(const struct symbol *symbol)
{
	return container_of(symbol, const struct generated_symbol, symbol)->jit;
}

size_t symbol__read_code(const struct symbol *function, uint64_t address, uint8_t *bytes,
			 size_t size)
{
	if (!function->from_jit_dump || address < function->start || address >= function->end)
		return dso__read_patched(dso__state(function->dso), address, bytes, size);
	size = min(size, function->end - address);
	memcpy(bytes, jit_function_of(function)->code + (address - function->start), size);
	return size;
}

uint32_t dso__code_version(const struct dso *dso)
{
	return container_of(dso, const struct dso_state, dso)->code_version;
}

bool dso__is_x86(struct dso *dso)
{
	const struct elf_file *binary = &loaded(dso)->contents.binary;

	return !binary->elf || elf_file__is_x86(binary);
}

int dso__address_bits(struct dso *dso)
{
	return loaded(dso)->contents.binary.header.e_machine == EM_386 ? 32 : 64;
}

enum frame_state dso__frame_state(struct dso *dso, uint64_t address)
{
	struct dso_state *state = loaded(dso);
	enum frame_state found;

	pthread_mutex_lock(&state->lock);
	found = eh_frame__state(&state->contents.eh_frame, address);
	pthread_mutex_unlock(&state->lock);
	return found;
}

const struct unwind_rule *dso__unwind_rule(struct dso *dso, uint64_t address)
{
	struct dso_state *state = loaded(dso);
	struct dso_contents *contents = &state->contents;
	struct unwind_sources sources = { contents->eh_frame.cfi, &contents->binary,
					  &contents->debug };
	const struct unwind_rule *rule;

	pthread_mutex_lock(&state->lock);
	rule = unwind_table__find(&contents->unwind_table, &sources, address);
	pthread_mutex_unlock(&state->lock);
	return rule;
}

uint64_t dso__landing_pad(struct dso *dso, uint64_t address)
{
	return eh_frame__landing_pad(&loaded(dso)->contents.eh_frame, address);
}

/* Returns NULL if the dso has no DWARF. Call unlock_lines() in either case. */
static struct source_lines *lock_lines(struct dso_state *dso)
{
	const struct search_paths *paths = &dso->environment->sources.paths;

	pthread_mutex_lock(&dso->lines_lock);
	if (!dso->lines_tried) {
		dso->lines = source_lines__new(paths, &dso->contents.debug);
		if (!dso->lines)
			dso->lines = source_lines__new(paths, &dso->contents.binary);
		dso->lines_tried = true;
	}
	return dso->lines;
}

static void unlock_lines(struct dso_state *dso)
{
	pthread_mutex_unlock(&dso->lines_lock);
}

static struct source_line look_up_line(struct dso *dso, uint64_t address,
				       struct source_line (*ask)(struct source_lines *, uint64_t))
{
	struct dso_state *state = loaded(dso);
	struct source_lines *lines = lock_lines(state);
	struct source_line line = { 0 };

	if (lines)
		line = ask(lines, address - state->contents.bias);
	if (!line.file)
		line = go_table__line(&state->contents.go_table, address);
	unlock_lines(state);
	return line;
}

struct source_line dso__source_line(struct dso *dso, uint64_t address)
{
	return look_up_line(dso, address, source_lines__at);
}

const struct inlined_copy *dso__inlined_at(struct dso *dso, uint64_t address)
{
	struct dso_state *state = loaded(dso);
	struct source_lines *lines = lock_lines(state);
	const struct inlined_copy *copy = NULL;

	if (lines)
		copy = source_lines__inlined_at(lines, address - state->contents.bias);
	unlock_lines(state);
	return copy;
}

bool dso__has_source_lines(struct dso *dso)
{
	bool found = lock_lines(loaded(dso));

	unlock_lines(dso__state(dso));
	return found || dso__state(dso)->contents.go_table.function_count;
}

struct source_line location__source_line(struct location location)
{
	if (!location.symbol)
		return (struct source_line){ 0 };
	if (location.symbol->from_jit_dump)
		return jit_function__line(jit_function_of(location.symbol), location.offset);
	return dso__source_line(location.symbol->dso, location__address(location));
}

struct source_line symbol__source_line(const struct symbol *symbol)
{
	if (symbol->from_jit_dump)
		return jit_function__line(jit_function_of(symbol), 0);
	if (symbol->kind != SYMBOL_FUNCTION)
		return (struct source_line){ 0 };
	return look_up_line(symbol->dso, symbol->start, source_lines__of_function);
}

const char *dso__problem(struct dso *dso)
{
	struct dso_state *state = loaded(dso);

	if (state->problem || !__atomic_load_n(&state->lacked_code, __ATOMIC_RELAXED))
		return state->problem;
	return dso->is_kernel ? "its code is in no vmlinux or kcore that was found" :
				"generated code is not in the recording";
}
