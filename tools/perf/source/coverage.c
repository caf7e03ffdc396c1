// SPDX-License-Identifier: GPL-2.0-or-later
#include "source/coverage.h"

#include <string.h>

#include "base/interrupt.h"
#include "source/instruction.h"
#include "source/source_file.h"

struct block_count {
	uint64_t executions, taken;
};

/* One line within one function or inlined copy. */
struct line_state {
	size_t item; /* its position in coverage.items, plus one; 0 if its file is left out */
	unsigned int branches; /* seen so far */
	bool is_known; /* the fields above are valid */
};

/* The state of reading one binary. A scope is a function's symbol, or an inlined copy. */
struct sweep {
	struct coverage *coverage;
	const struct covered_binary *binary;
	struct hash lines; /* struct line_state, by scope, file and line */
	struct hash copies; /* struct line_state of the definition, by inlined copy */
	struct arena arena;
};

int covered_binary__open(struct covered_binary *binary, const char *path, const char *build_id,
			 struct error *error)
{
	struct mapping mapping = {
		.size = 1, .path = path, .build_id = build_id__parse(build_id), .executable = true
	};
	struct thread *thread;

	*binary = (struct covered_binary){ 0 };
	binary->machine = machine__new(HOST_PID, &(struct machine_options){ 0 });
	thread = binary->machine ? machine__thread(binary->machine, 1, 1) : NULL;
	if (!thread || machine__map(binary->machine, thread, &mapping, &binary->dso))
		return -ENOMEM;
	if (dso__problem(binary->dso))
		return error__set(error, -ENOENT, "%s (build id %s): %s; coverage needs the binary",
				  path, build_id, dso__problem(binary->dso));
	if (!dso__has_source_lines(binary->dso))
		return error__set(error, -ENOENT,
				  "%s: its debug data is gone, and coverage needs it", path);
	return 0;
}

void covered_binary__close(struct covered_binary *binary)
{
	machine__delete(binary->machine);
	ranges__free(&binary->blocks);
	hash__free(&binary->calls);
	arena__free(&binary->arena);
}

int covered_binary__add_block(struct covered_binary *binary, uint64_t address, uint64_t size,
			      uint64_t executions, uint64_t taken)
{
	struct block_count *count = arena__alloc(&binary->arena, sizeof(*count));

	if (!count)
		return -ENOMEM;
	*count = (struct block_count){ executions, min(taken, executions) };
	return ranges__put(&binary->blocks, &(struct range){ .start = address,
							     .end = range_end(address, size),
							     .value = count });
}

int covered_binary__add_calls(struct covered_binary *binary, uint64_t function, uint64_t calls)
{
	uint64_t *sum = hash__find_or_add(&binary->calls, function, 0, &binary->arena,
					  sizeof(*sum));

	if (!sum)
		return -ENOMEM;
	*sum += calls;
	return 0;
}

static struct block_count count_at(const struct covered_binary *binary, uint64_t address)
{
	const struct range *block = ranges__find(&binary->blocks, address);

	return block ? *(const struct block_count *)block->value : (struct block_count){ 0 };
}

/* One header is reached by many paths, such as "a/../x.h" and "./x.h". This edits @path. */
static void simplify_path(char *path)
{
	char *start = path + (*path == '/'), *to = start, *rest = start, *name;
	size_t removable = 0;

	while ((name = strsep(&rest, "/"))) {
		bool is_parent = !strcmp(name, "..");
		size_t length = strlen(name);

		if (!length || !strcmp(name, "."))
			continue;
		if (is_parent && removable) {
			to = memrchr(start, '/', to - start) ?: start;
			removable--;
			continue;
		}
		if (to > start)
			*to++ = '/';
		memmove(to, name, length);
		to += length;
		removable += !is_parent;
	}
	*to = '\0';
}

static const char *keep_file(struct coverage *coverage, const char *file)
{
	size_t size = strlen(file);
	uint64_t key = hash__bytes(file, size);
	char *kept = hash__find(&coverage->files, key, size), *simple;

	if (kept)
		return kept;
	simple = arena__copy(&coverage->arena, file, size);
	if (!simple)
		return NULL;
	simplify_path(simple);
	kept = hash__find(&coverage->files, hash__bytes(simple, strlen(simple)), strlen(simple)) ?:
		       simple;
	if (hash__put(&coverage->files, hash__bytes(kept, strlen(kept)), strlen(kept), kept) ||
	    hash__put(&coverage->files, key, size, kept))
		return NULL;
	return kept;
}

/* Sets *@position as line_state.item describes it. */
static int add_item(struct coverage *coverage, struct source_line source, struct coverage_item item,
		    size_t *position)
{
	*position = 0;
	if (!source.file || !source.line || source_file__is_system(source.file))
		return 0;
	item.file = keep_file(coverage, source.file);
	item.line = source.line;
	if (!item.file || !item.name || vector__push(&coverage->items, item))
		return -ENOMEM;
	*position = coverage->items.count;
	return 0;
}

/* An inlined copy has no call to count. Its entry serves, or else its first executed code. */
static int add_copies(struct sweep *sweep, const struct inlined_copy *copy, uint64_t executions)
{
	struct coverage *coverage = sweep->coverage;

	for (; copy; copy = copy->parent) {
		struct line_state *state = hash__find_or_add(&sweep->copies, (uintptr_t)copy, 0,
							     &sweep->arena, sizeof(*state));

		if (!state)
			return -ENOMEM;
		if (!state->is_known) {
			const char *name = copy->linkage_name ?: copy->qualified_name;
			struct coverage_item item = { .kind = COVERAGE_FUNCTION,
						      .name = arena__text(&coverage->arena, name,
									  strlen(name)) };

			item.count = count_at(sweep->binary, copy->entry).executions;
			if (add_item(coverage, copy->definition, item, &state->item))
				return -ENOMEM;
			state->is_known = true;
		}
		if (state->item && !coverage->items.items[state->item - 1].count)
			coverage->items.items[state->item - 1].count = executions;
	}
	return 0;
}

/* Raises a line's count to @executions. NULL when out of memory. */
static struct line_state *add_line(struct sweep *sweep, const void *scope,
				   struct source_line source, uint64_t executions)
{
	struct line_state *state = hash__find_or_add(
		&sweep->lines, hash__mix((uintptr_t)scope, (uintptr_t)source.file), source.line,
		&sweep->arena, sizeof(*state));
	struct coverage_item item = { .kind = COVERAGE_LINE, .name = "" }, *line;

	if (!state || (!state->is_known && add_item(sweep->coverage, source, item, &state->item)))
		return NULL;
	state->is_known = true;
	if (state->item) {
		line = &sweep->coverage->items.items[state->item - 1];
		line->count = max(line->count, executions);
	}
	return state;
}

/*
 * Compilers put some instructions of a function's own lines among those of a copy. If such a line
 * were counted in both, its count would double. So it goes to the innermost one from its file.
 */
static const void *scope_of_line(const struct symbol *symbol, const struct inlined_copy *innermost,
				 struct source_line source)
{
	for (const struct inlined_copy *copy = innermost; copy; copy = copy->parent)
		if (!copy->definition.file || copy->definition.file == source.file)
			return copy;
	if (innermost && symbol__source_line(symbol->function).file != source.file)
		return innermost;
	return symbol->function;
}

static int add_instruction(struct sweep *sweep, const struct symbol *symbol, uint64_t address,
			   struct instruction instruction)
{
	struct source_line source = dso__source_line(symbol->dso, address);
	const struct inlined_copy *copy = dso__inlined_at(symbol->dso, address);
	const void *scope = scope_of_line(symbol, copy, source);
	struct block_count count = count_at(sweep->binary, address);
	struct coverage_item item;
	struct line_state *state;

	/* Padding has the line of whatever comes before it. */
	if (instruction.is_padding && !count.executions)
		return 0;
	state = add_line(sweep, scope, source, count.executions);
	if (!state || add_copies(sweep, copy, count.executions))
		return -ENOMEM;
	if (!state->item || !instruction.is_conditional)
		return 0;
	item = sweep->coverage->items.items[state->item - 1];
	item.kind = COVERAGE_BRANCH;
	item.ordinal = state->branches++;
	item.count = count.executions;
	item.taken = count.taken;
	return vector__push(&sweep->coverage->items, item);
}

/* gcc's specialised clones of f, such as f.isra.0, count as f. */
static size_t length_without_clone_suffix(const char *name)
{
	static const char *const suffixes[] = { ".constprop.", ".isra.", ".lto_priv.", ".llvm." };
	size_t length = strlen(name);

	for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++) {
		const char *suffix = strstr(name, suffixes[i]);

		if (suffix)
			length = min(length, (size_t)(suffix - name));
	}
	return length;
}

static int add_function(struct sweep *sweep, const struct symbol *symbol)
{
	const uint64_t *calls = hash__find(&sweep->binary->calls, symbol->start, 0);
	const char *name = symbol__linkage_name(symbol);
	struct coverage_item item = { .kind = COVERAGE_FUNCTION };
	size_t position;

	if (name && (!strcmp(name, "main") || !strcmp(name, "main.main")) &&
	    !count_at(sweep->binary, symbol->start).executions && symbol->function == symbol)
		sweep->coverage->lacks_start = true;
	/* f.part.0 is the rest of an f whose start was inlined, and was counted there. */
	if (!name || symbol->function != symbol || strstr(name, ".part."))
		return 0;
	item.name = arena__text(&sweep->coverage->arena, name, length_without_clone_suffix(name));
	/* The call of a function that begins a trace is not seen. */
	item.count = calls && *calls ? *calls : count_at(sweep->binary, symbol->start).executions;
	/* As in gcov, the line with the function's name counts its calls. */
	if (!add_line(sweep, symbol, symbol__source_line(symbol), item.count))
		return -ENOMEM;
	return add_item(sweep->coverage, symbol__source_line(symbol), item, &position);
}

static int add_symbol(struct sweep *sweep, const struct symbol *symbol)
{
	uint64_t address = symbol->start;
	int err = add_function(sweep, symbol);
	struct instruction_reader reader;

	instruction_reader__init(&reader, symbol);
	while (!err && address < symbol->end) {
		struct instruction instruction = instruction_reader__at(&reader, address);

		if (!instruction.length)
			break;
		err = add_instruction(sweep, symbol, address, instruction);
		address += instruction.length;
	}
	return err;
}

int coverage__add_binary(struct coverage *coverage, const struct covered_binary *binary)
{
	struct sweep sweep = { .coverage = coverage, .binary = binary };
	const struct symbol *symbol;
	size_t position = 0;
	int err = 0;

	while (!err && (symbol = dso__next_symbol(binary->dso, &position)))
		if (symbol->kind == SYMBOL_FUNCTION)
			err = interrupted() ? -EINTR : add_symbol(&sweep, symbol);
	hash__free(&sweep.lines);
	hash__free(&sweep.copies);
	arena__free(&sweep.arena);
	return err;
}

static int compare_items(const void *left, const void *right)
{
	const struct coverage_item *a = left, *b = right;

	if (a->file != b->file)
		return strcmp(a->file, b->file);
	if (a->kind != b->kind)
		return three_way(a->kind, b->kind);
	if (a->line != b->line)
		return three_way(a->line, b->line);
	return three_way(a->ordinal, b->ordinal) ?: strcmp(a->name, b->name);
}

void coverage__finish(struct coverage *coverage)
{
	struct coverage_item *kept = NULL;
	size_t count = 0;

	vector__sort(&coverage->items, compare_items);
	vector__for_each(item, &coverage->items) {
		if (kept && !compare_items(kept, item)) {
			kept->count += item->count;
			kept->taken += item->taken;
			continue;
		}
		kept = &coverage->items.items[count++];
		*kept = *item;
	}
	coverage->items.count = count;
}

void coverage__free(struct coverage *coverage)
{
	vector__free(&coverage->items);
	hash__free(&coverage->files);
	arena__free(&coverage->arena);
}
