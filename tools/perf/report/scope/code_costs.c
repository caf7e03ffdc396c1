// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A branch's sample says how many instructions led up to it, and those are straight code. So the
 * blocks that were executed are found by going back from the branch. The rest follows in SQL.
 */
#include "report/scope/code_costs.h"

#include <Zydis/Zydis.h>

#include "base/search.h"
#include "report/ask/question.h"
#include "report/scope/cost_tree.h"

/* perf's flags of a sample. */
#define FLAG_CONDITIONAL 0x8
#define FLAG_ASYNC 0x20
/* A branch, whether or not it is conditional or in a transaction, and nothing else. */
#define IS_JUMP "flags | 0x408 = 0x409"

struct block {
	int64_t id, dso, insns;
	uint64_t address, size;
	const char *code; /* @size bytes */
	int64_t executions, taken, period; /* in the scope */
};

struct blocks {
	struct block *items; /* by dso and address */
	size_t count, capacity;
	struct arena memory; /* of their code, and of the tallies */
};

/* The samples that have the same place, flags and count of instructions. */
struct tally {
	int64_t symbol, offset, insns, flags;
	int64_t count, period;
};

int code_costs__are_possible(const struct scope_rows *rows, bool *possible)
{
	struct database *database = rows->database;
	int64_t is_traced, is_narrowed;
	int err =
		database__integer(database, &is_traced, "SELECT total_branches FROM main.call_path_totals WHERE id = 1") ?:
			database__integer(database, &is_narrowed,
					  "SELECT value FROM trace_info WHERE key = 'narrowed'");

	*possible = false;
	if (err)
		return err;
	if (is_traced && !rows->scope->event)
		return database__has_every_branch(database, possible);
	*possible = !is_narrowed && database__has_column(database, "samples", "period");
	return 0;
}

static int by_place(const void *a, const void *b)
{
	const struct block *left = a, *right = b;

	return three_way(left->dso, right->dso) ?: three_way(left->address, right->address);
}

static int add_block(struct blocks *blocks, sqlite3_stmt *row)
{
	/* A block whose code is not known still holds its own address. */
	const void *code = sqlite3_column_blob(row, 4) ?: "";
	size_t size = max(sqlite3_column_bytes(row, 4), 1);
	struct block block = { .id = sqlite3_column_int64(row, 0),
			       .dso = sqlite3_column_int64(row, 1),
			       .insns = max(sqlite3_column_int64(row, 2), 1),
			       .address = sqlite3_column_int64(row, 3),
			       .size = size,
			       .code = arena__copy(&blocks->memory, code, size) };

	return block.code ? vector__push(blocks, block) : -ENOMEM;
}

static int load_blocks(struct database *database, struct blocks *blocks)
{
	sqlite3_stmt *row;
	int err = database__query(
		database, &row,
		"SELECT b.id, y.dso_id, b.insns, b.address, b.code FROM main.blocks b "
		"CROSS JOIN main.lines l ON l.id = b.line_id CROSS JOIN main.symbols y ON y.id = l.symbol_id");

	while (database__next_row(database, row, &err))
		err = add_block(blocks, row);
	sqlite3_finalize(row);
	vector__sort(blocks, by_place);
	return err;
}

static struct block *find_block(const struct blocks *blocks, int64_t dso, uint64_t address)
{
	struct block wanted = { .dso = dso, .address = address }, *block;
	size_t next = first_where(i, blocks->count, by_place(&blocks->items[i], &wanted) > 0);

	block = next ? &blocks->items[next - 1] : NULL;
	return block && block->dso == dso && address - block->address < block->size ? block : NULL;
}

/* How many of the block's instructions start at or before @address. A call need not end a block. */
static int64_t insns_up_to(const struct block *block, uint64_t address)
{
	ZydisDecodedInstruction instruction;
	ZydisDecoder decoder;
	int64_t count = 0;

	ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	for (uint64_t done = 0; done <= address - block->address;
	     done += instruction.length, count++)
		if (!ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, NULL, block->code + done,
								block->size - done, &instruction)))
			return block->insns;
	return count;
}

/* A block counts as executed when its first instruction is. */
static void add_branches(const struct blocks *blocks, const struct tally *tally, int64_t dso,
			 uint64_t address)
{
	int64_t insns = tally->insns, count = tally->count, flags = tally->flags;
	/* An interrupt comes before the instruction at its address. */
	uint64_t last = address - !!(flags & FLAG_ASYNC);
	struct block *block = find_block(blocks, dso, last);

	if (!block)
		return;
	if (flags & FLAG_CONDITIONAL)
		block->taken += count;
	for (int64_t used = insns_up_to(block, last); insns >= used; used = (--block)->insns) {
		block->executions += count;
		insns -= used;
		if (block == blocks->items || block[-1].dso != block->dso ||
		    block[-1].address + block[-1].size != block->address)
			break;
	}
}

/* With a hash, which is many times quicker than the sort of a GROUP BY. */
static int tally_samples(const struct scope_rows *rows, struct hash *tallies, struct arena *memory)
{
	bool has_period = *rows->events &&
			  database__has_column(rows->database, "samples", "period");
	sqlite3_stmt *row;
	int err = database__query(
		rows->database, &row,
		"SELECT symbol_id, sym_offset, insn_count, flags, %s FROM temp.samples "
		"WHERE " IS_TRACED_BRANCH " OR (flags = 0 AND evsel_id IN (%s))",
		has_period ? "period" : "0", rows->events);

	while (database__next_row(rows->database, row, &err)) {
		struct tally key = { sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1),
				     sqlite3_column_int64(row, 2),
				     .flags = sqlite3_column_int64(row, 3) };
		/* The flags have 16 bits, and ids of symbols and counts of instructions 32. */
		struct tally *tally = hash__find_or_add(tallies,
							(uint64_t)key.symbol << 32 ^ key.insns,
							(uint64_t)key.offset << 16 ^ key.flags,
							memory, sizeof(key));

		if (!tally) {
			err = -ENOMEM;
			break;
		}
		if (!tally->count)
			*tally = key;
		tally->count++;
		cost__add(&tally->period, sqlite3_column_int64(row, 4));
	}
	sqlite3_finalize(row);
	return err;
}

static int add_tally(struct database *database, sqlite3_stmt *symbol, const struct blocks *blocks,
		     const struct tally *tally)
{
	struct block *block;
	uint64_t address;
	int64_t dso;
	int err = 0;

	sqlite3_reset(symbol);
	sqlite3_bind_int64(symbol, 1, tally->symbol);
	if (!database__next_row(database, symbol, &err))
		return err;
	dso = sqlite3_column_int64(symbol, 0);
	address = (uint64_t)sqlite3_column_int64(symbol, 1) + tally->offset;
	if (tally->flags) {
		add_branches(blocks, tally, dso, address);
		return 0;
	}
	block = find_block(blocks, dso, address);
	if (block)
		cost__add(&block->period, tally->period);
	return 0;
}

static int add_samples(const struct scope_rows *rows, struct blocks *blocks)
{
	struct hash tallies = {};
	sqlite3_stmt *symbol = NULL;
	int err =
		tally_samples(rows, &tallies, &blocks->memory) ?:
			database__query(rows->database, &symbol,
					"SELECT dso_id, sym_start FROM main.symbols WHERE id = ?");

	hash__for_each(slot, &tallies)
		if (!err)
			err = add_tally(rows->database, symbol, blocks, slot->value);
	sqlite3_finalize(symbol);
	hash__free(&tallies);
	return err;
}

static int write_blocks(struct database *database, const struct blocks *blocks)
{
	sqlite3_stmt *insert = NULL;
	int err =
		database__execute(database, "CREATE TEMP TABLE blocks AS SELECT * FROM main.blocks LIMIT 0") ?:
			database__prepare_temp(
				database, &insert,
				"INSERT INTO temp.blocks (id, line_id, address, insns, executions, taken, period, code) "
				"SELECT id, line_id, address, insns, ?2, iif(taken IS NULL, NULL, ?3), ?4, code FROM main.blocks WHERE id = ?1");

	for (size_t i = 0; !err && i < blocks->count; i++) {
		const struct block *block = &blocks->items[i];
		int64_t row[] = { block->id, block->executions, block->taken, block->period };

		if (block->executions || block->period)
			err = database__insert(database, insert, row, ARRAY_SIZE(row));
	}
	sqlite3_finalize(insert);
	return err;
}

/* A line's instructions that are in none of its blocks are PLT entries: it keeps its share of them. */
static const char *const from_blocks[] = {
	"CREATE TEMP TABLE lines (id INTEGER PRIMARY KEY, symbol_id, inline_id, file, line, executions, insns, period)",

	"INSERT INTO temp.lines SELECT l.id, symbol_id, inline_id, file, line, "
	"iif(l.executions IS NULL, NULL, part.executions), part.insns + "
	"CAST((l.insns - whole.insns) * coalesce(1.0 * part.executions / l.executions, "
	"1.0 * part.insns / whole.insns, 0) + 0.5 AS integer), part.period "
	"FROM (SELECT line_id, max(executions) AS executions, sum(insns * executions) AS insns, sum(period) AS period "
	"FROM temp.blocks GROUP BY 1) part "
	"JOIN (SELECT line_id, sum(insns * executions) AS insns FROM main.blocks GROUP BY 1) whole USING (line_id) "
	"JOIN main.lines l ON l.id = line_id",

	"CREATE TEMP TABLE inlines AS WITH RECURSIVE "
	"own AS (SELECT inline_id AS id, sum(insns) AS insns, sum(period) AS period FROM temp.lines WHERE inline_id GROUP BY 1), "
	"shares(id, is_own, insns, period) AS (SELECT id, 1, insns, period FROM own UNION ALL "
	"SELECT parent_id, 0, insns, period FROM shares JOIN main.inlines i USING (id) WHERE parent_id BETWEEN 1 AND id - 1) "
	"SELECT id, parent_id, symbol_id, name, file, line, decl_file, decl_line, "
	"sum(insns * is_own) AS self_insns, sum(insns) AS total_insns, "
	"sum(period * is_own) AS self_period, sum(period) AS total_period "
	"FROM shares JOIN main.inlines USING (id) GROUP BY id",

	"CREATE UNIQUE INDEX temp.inlines_idx ON inlines (id)",
};

int code_costs__make_lines(const struct scope_rows *rows)
{
	struct blocks blocks = {};
	int err = load_blocks(rows->database, &blocks) ?: add_samples(rows, &blocks);

	if (!err)
		err = write_blocks(rows->database, &blocks);
	vector__free(&blocks);
	arena__free(&blocks.memory);
	for (size_t i = 0; !err && i < ARRAY_SIZE(from_blocks); i++)
		err = database__execute(rows->database, "%s", from_blocks[i]);
	return err;
}

int code_costs__make_loops(const struct scope_rows *rows)
{
	return database__execute(
		rows->database,
		"CREATE TEMP TABLE loops AS SELECT l.id, l.symbol_id, l.sym_offset, l.file, l.line, jumps AS iterations "
		"FROM (SELECT to_symbol_id, to_sym_offset, count(*) AS jumps FROM temp.samples "
		"WHERE " IS_JUMP
		" AND to_symbol_id = symbol_id AND to_sym_offset <= sym_offset GROUP BY 1, 2) "
		"JOIN main.loops l ON l.symbol_id = to_symbol_id AND l.sym_offset = to_sym_offset");
}
