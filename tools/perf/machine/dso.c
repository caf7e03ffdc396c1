// SPDX-License-Identifier: GPL-2.0-or-later
#include "machine/dso.h"

#include "machine/dso_state.h"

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

		return range ? range->value : &state->unknown;
	}
	if (!__atomic_load_n(&entry->ready, __ATOMIC_ACQUIRE)) {
		pthread_mutex_lock(&state->lock);
		symbol_table__name(&state->contents.symbols, entry);
		pthread_mutex_unlock(&state->lock);
	}
	return &entry->symbol;
}

size_t dso__read_code(struct dso *dso, uint64_t address, uint8_t *bytes, size_t size)
{
	struct dso_state *state = dso__state(dso);
	size_t count = dso__read_patched(state, address, bytes, size);

	if (size && !count && !state->contents.binary.elf && !dso->is_written)
		__atomic_store_n(&state->lacked_code, true, __ATOMIC_RELAXED);
	return count;
}

uint32_t dso__code_version(const struct dso *dso)
{
	return container_of(dso, const struct dso_state, dso)->code_version;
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

uint64_t dso__landing_pad(struct dso *dso, uint64_t address)
{
	return eh_frame__landing_pad(&loaded(dso)->contents.eh_frame, address);
}

static struct source_line look_up_line(struct dso *dso, uint64_t address,
				       struct source_line (*ask)(struct source_lines *, uint64_t))
{
	struct dso_state *state = loaded(dso);
	struct source_line line = { 0 };

	pthread_mutex_lock(&state->lines_lock);
	if (!state->lines_tried) {
		const struct search_paths *paths = &state->environment->sources.paths;

		state->lines = source_lines__new(paths, &state->contents.debug);
		if (!state->lines)
			state->lines = source_lines__new(paths, &state->contents.binary);
		state->lines_tried = true;
	}
	if (state->lines)
		line = ask(state->lines, address - state->contents.bias);
	pthread_mutex_unlock(&state->lines_lock);
	return line;
}

struct source_line dso__source_line(struct dso *dso, uint64_t address)
{
	return look_up_line(dso, address, source_lines__at);
}

struct source_line symbol__source_line(const struct symbol *symbol)
{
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
