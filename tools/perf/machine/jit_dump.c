// SPDX-License-Identifier: GPL-2.0-or-later
#include "machine/jit_dump.h"

#include <errno.h>

#include "base/ranges.h"
#include "base/search.h"

#define MAGIC 0x4a695444
#define HEADER_SIZE 40
#define RECORD_PREFIX_SIZE 16
#define LINE_ENTRY_SIZE_MIN 17
#define FLAG_ARCH_TIMESTAMP 1
#define SAME_FILE_AS_BEFORE "\xff"
/* V8 marks its header so, and shifts its lines past the ELF header that 'perf inject' adds. */
#define V8_MARK 0xdeadbeef
#define V8_LINE_SHIFT 0x40

enum record_type { CODE_LOAD, CODE_MOVE, CODE_DEBUG_INFO };

struct parser {
	struct jit_dump *dump;
	uint64_t line_shift;
	struct ranges occupants; /* the latest struct jit_function at each address */
	struct hash by_index; /* struct jit_function, by the number that the JIT gave it */
	struct hash waiting_lines; /* struct cursor over a record, by the address of its code */
	struct hash files; /* valid text, by the hash of the bytes */
};

static const char *keep_file(struct parser *parser, const char *name)
{
	size_t size = strlen(name);
	uint64_t key = hash__bytes(name, size);
	char *text = hash__find(&parser->files, key, size);

	if (text)
		return text;
	text = arena__text(&parser->dump->arena, name, size);
	return text && !hash__put(&parser->files, key, size, text) ? text : NULL;
}

static int compare_lines(const void *left, const void *right)
{
	const struct jit_line *a = left, *b = right;

	return three_way(a->offset, b->offset) ?: three_way(a->source.line, b->source.line);
}

static int read_lines(struct parser *parser, struct jit_function *function, struct cursor body)
{
	uint64_t count = cursor__u64(&body);
	const char *file = NULL;
	struct jit_line *lines;

	count = min(count, body.left / LINE_ENTRY_SIZE_MIN);
	lines = count ? arena__alloc(&parser->dump->arena, count * sizeof(*lines)) : NULL;
	if (!lines)
		return count ? -ENOMEM : 0;
	for (uint64_t i = 0; i < count; i++) {
		uint64_t offset = cursor__u64(&body) - parser->line_shift - function->start;
		uint32_t line = cursor__u32(&body);
		const char *name;

		cursor__take(&body, sizeof(uint32_t)); /* the column */
		name = cursor__c_string(&body);
		if (!name)
			break;
		if (strcmp(name, SAME_FILE_AS_BEFORE) != 0 && !(file = keep_file(parser, name)))
			return -ENOMEM;
		if (offset < function->size)
			lines[function->line_count++] = (struct jit_line){ offset, { file, line } };
	}
	qsort(lines, function->line_count, sizeof(*lines), compare_lines);
	function->lines = lines;
	return 0;
}

static int add_function(struct parser *parser, const struct jit_function *described, uint64_t index)
{
	struct jit_function *function = arena__alloc(&parser->dump->arena, sizeof(*function));
	struct range range = { described->start, range_end(described->start, described->size),
			       .value = function };
	const struct range *old;

	if (!function)
		return -ENOMEM;
	*function = *described;
	function->replaces = function->is_replaced = false;
	while ((old = ranges__overlap(&parser->occupants, range.start, range.end))) {
		((struct jit_function *)old->value)->is_replaced = true;
		function->replaces = true;
		if (ranges__erase(&parser->occupants, max(old->start, range.start),
				  min(old->end, range.end)))
			return -ENOMEM;
	}
	if (ranges__put(&parser->occupants, &range) ||
	    hash__put(&parser->by_index, index, 0, function))
		return -ENOMEM;
	return vector__push(&parser->dump->functions, function);
}

static int take_load(struct parser *parser, struct cursor body, uint64_t time)
{
	struct jit_function function = { .time = time };
	const struct cursor *lines;
	uint64_t index;

	cursor__take(&body, 2 * sizeof(uint32_t) + sizeof(uint64_t)); /* pid, tid and vma */
	function.start = cursor__u64(&body);
	function.size = cursor__u64(&body);
	index = cursor__u64(&body);
	function.name = cursor__c_string(&body);
	function.code = cursor__take(&body, function.size);
	if (body.overrun || !function.size || !*function.name)
		return 0;
	lines = hash__remove(&parser->waiting_lines, function.start, 0);
	if (lines && read_lines(parser, &function, *lines))
		return -ENOMEM;
	return add_function(parser, &function, index);
}

static int take_move(struct parser *parser, struct cursor body, uint64_t time)
{
	const struct jit_function *old;
	struct jit_function moved;
	uint64_t start, index;

	/* The pid, the tid, the vma and the old address. */
	cursor__take(&body, 2 * sizeof(uint32_t) + 2 * sizeof(uint64_t));
	start = cursor__u64(&body);
	cursor__u64(&body); /* the size, which does not change */
	index = cursor__u64(&body);
	old = hash__find(&parser->by_index, index, 0);
	if (body.overrun || !old)
		return 0;
	moved = *old;
	moved.time = time;
	moved.start = start;
	return add_function(parser, &moved, index);
}

/* A function's lines come before its code. */
static int take_debug_info(struct parser *parser, struct cursor body)
{
	uint64_t start = cursor__u64(&body);
	struct cursor *waiting = hash__find_or_add(&parser->waiting_lines, start, 0,
						   &parser->dump->arena, sizeof(*waiting));

	if (!waiting)
		return -ENOMEM;
	*waiting = body;
	return 0;
}

static int take_records(struct parser *parser, struct cursor bytes)
{
	int err = 0;

	while (!err) {
		uint32_t type = cursor__u32(&bytes), size = cursor__u32(&bytes);
		uint64_t time = cursor__u64(&bytes);
		struct cursor body = cursor__split(&bytes, size - RECORD_PREFIX_SIZE);

		if (bytes.overrun || size < RECORD_PREFIX_SIZE)
			break;
		if (type == CODE_LOAD)
			err = take_load(parser, body, time);
		else if (type == CODE_MOVE)
			err = take_move(parser, body, time);
		else if (type == CODE_DEBUG_INFO)
			err = take_debug_info(parser, body);
	}
	return err;
}

int jit_dump__parse(struct jit_dump *dump, struct cursor bytes)
{
	struct parser parser = { .dump = dump };
	uint32_t magic = cursor__u32(&bytes), size;
	int err;

	*dump = (struct jit_dump){ 0 };
	bytes.swapped = magic == __builtin_bswap32(MAGIC);
	cursor__take(&bytes, sizeof(uint32_t)); /* the version */
	size = cursor__u32(&bytes);
	cursor__take(&bytes, sizeof(uint32_t)); /* the architecture */
	parser.line_shift = cursor__u32(&bytes) == V8_MARK ? V8_LINE_SHIFT : 0;
	cursor__take(&bytes, sizeof(uint32_t) + sizeof(uint64_t)); /* the pid and the time */
	dump->uses_tsc = cursor__u64(&bytes) & FLAG_ARCH_TIMESTAMP;
	if ((magic != MAGIC && !bytes.swapped) || bytes.overrun || size < HEADER_SIZE)
		return -EBADMSG;
	cursor__take(&bytes, size - HEADER_SIZE);
	err = take_records(&parser, bytes);
	ranges__free(&parser.occupants);
	hash__free(&parser.by_index);
	hash__free(&parser.waiting_lines);
	hash__free(&parser.files);
	return err;
}

void jit_dump__free(struct jit_dump *dump)
{
	vector__free(&dump->functions);
	arena__free(&dump->arena);
}

struct source_line jit_function__line(const struct jit_function *function, uint64_t offset)
{
	size_t next = first_where(i, function->line_count, function->lines[i].offset > offset);

	if (!function->line_count)
		return (struct source_line){ 0 };
	/* The prologue counts for the first line. */
	return function->lines[next ? next - 1 : 0].source;
}
