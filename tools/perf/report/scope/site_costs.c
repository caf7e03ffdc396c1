// SPDX-License-Identifier: GPL-2.0-or-later
/* A call's first sample is its call instruction, whose block says which inlined copy made it. */
#include "report/scope/site_costs.h"

static const char *const from_calls[] = {
	"CREATE TEMP TABLE shared_paths AS SELECT call_path_id AS id FROM main.inline_call_paths "
	"GROUP BY 1 HAVING count(*) > 1",

	"CREATE TEMP TABLE call_sites AS SELECT c.call_path_id, s.symbol_id, s.sym_offset, "
	"max(c.flags & 1) AS is_unseen, count(*) AS calls, sum(c.branch_count) AS branches, "
	"sum(c.insn_count) AS insns, sum(c.return_time - c.call_time) AS time "
	"FROM temp.calls c CROSS JOIN main.samples s ON s.id = c.call_id "
	"WHERE EXISTS (SELECT 1 FROM temp.shared_paths) AND +c.call_path_id IN temp.shared_paths GROUP BY 1, 2, 3",

	/* A call whose start was not traced has no such sample. Its path keeps the whole trace's rows. */
	"DELETE FROM temp.call_sites WHERE call_path_id IN (SELECT call_path_id FROM temp.call_sites WHERE is_unseen)",

	"CREATE TEMP TABLE block_copies AS SELECT l.symbol_id, b.address, length(b.code) AS size, l.inline_id "
	"FROM main.blocks b CROSS JOIN main.lines l ON l.id = b.line_id "
	"WHERE l.symbol_id IN (SELECT caller.symbol_id FROM temp.call_sites "
	"JOIN main.call_paths p ON p.id = call_path_id JOIN main.call_paths caller ON caller.id = p.parent_id)",

	"CREATE INDEX temp.block_copies_idx ON block_copies (symbol_id, address)",

	/* In a long chain of tail calls, the jump is in no block of the caller. */
	"CREATE TEMP TABLE inline_call_paths AS SELECT NULL AS id, call_path_id, "
	"coalesce((SELECT iif(y.sym_start + sym_offset - address < size, inline_id, 0) FROM temp.block_copies b "
	"WHERE b.symbol_id = caller.symbol_id AND address <= y.sym_start + sym_offset "
	"ORDER BY address DESC LIMIT 1), 0) AS inline_id, "
	"sum(calls) AS calls, sum(branches) AS total_branches, sum(insns) AS total_insns, "
	"sum(time) AS total_time, 0 AS total_period "
	"FROM temp.call_sites s JOIN main.symbols y ON y.id = s.symbol_id JOIN main.call_paths p ON p.id = call_path_id "
	"JOIN main.call_paths caller ON caller.id = p.parent_id GROUP BY 2, 3 UNION ALL "
	"SELECT * FROM main.inline_call_paths WHERE call_path_id NOT IN (SELECT call_path_id FROM temp.call_sites)",
};

int site_costs__make(const struct scope_rows *rows)
{
	struct database *database = rows->database;
	bool has_every_branch = false;
	int err = 0;

	if (!rows->scope->event && database__has_table(database, "inline_call_paths"))
		err = database__has_every_branch(database, &has_every_branch);
	for (size_t i = 0; !err && has_every_branch && i < ARRAY_SIZE(from_calls); i++)
		err = database__execute(database, "%s", from_calls[i]);
	return err;
}
