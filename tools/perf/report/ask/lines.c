// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/ask/lines.h"

#include <string.h>

#include "base/symbol_name.h"
#include "report/ask/functions.h"

/* Of the block b, as text. Only a branch that is never or always taken gets 0% or 100%. */
#define TAKEN_SHARE                                                                       \
	"printf('%%g%%%%', iif(taken IN (0, b.executions), 100 * taken / b.executions,\n" \
	"             max(0.1, min(99.9, round(100.0 * taken / b.executions, 1)))))"

int lines__check(struct database *database)
{
	if (!database__has_table(database, "lines"))
		return database__lacks(
			database,
			"has no lines or inlined functions; export it again from its recording");
	return 0;
}

int lines__choose_metric(struct question *question)
{
	int err = question__choose_metric(question) ?: lines__check(question->database);

	if (!err && !question__is_sampled(question) && strcmp(question->metric->name, "insns") != 0)
		return database__lacks(question->database,
				       "lines take a branch trace with its binaries, or samples");
	return err;
}

/* Lists the ids of the inlined copies of @name, which is NAME, NAME@DSO or NAME@FILE. */
static int find_copies(struct database *database, const char *name, char **ids)
{
	const char *at = strrchr(name, '@'), *place = at ? at + 1 : NULL;
	char *bare = sqlite3_mprintf("%.*s", (int)(at ? at - name : (ptrdiff_t)strlen(name)), name);
	sqlite3_stmt *row = NULL;
	sqlite3_str *list;
	int err;

	if (!bare)
		return -ENOMEM;
	list = sqlite3_str_new(NULL);
	err = database__query(
		database, &row,
		"SELECT i.name, group_concat(i.id, ', ') FROM main.inlines i JOIN symbols_view y ON y.id = symbol_id "
		"WHERE %Q IS NULL OR dso = %Q OR substr('/' || decl_file, -length(%Q) - 1) = '/' || %Q GROUP BY 1",
		place, place, place, place);
	while (database__next_row(database, row, &err))
		if (!strcmp(statement__text(row, 0), bare) ||
		    symbol_name__answers_to(statement__text(row, 0), bare))
			sqlite3_str_appendf(list, "%s%s", sqlite3_str_length(list) ? ", " : "",
					    statement__text(row, 1));
	sqlite3_finalize(row);
	sqlite3_free(bare);
	*ids = sqlite3_mprintf("(%z)", sqlite3_str_finish(list));
	return err || *ids ? err : -ENOMEM;
}

static bool is_empty_list(const char *list)
{
	return !strcmp(list, "()");
}

int code_subject__is_only_inlined(struct database *database, const char *name,
				  bool *is_only_inlined)
{
	struct question question = { database, .metric = &(struct metric){ .name = "insns" } };
	struct subject subject;
	char *copies = NULL;
	int err;

	*is_only_inlined = false;
	if (!database__has_rows(database, "inlines"))
		return 0;
	err = subject__look_for(&subject, &question, name);
	if (!err && !subject.count) {
		err = find_copies(database, name, &copies);
		*is_only_inlined = !err && !is_empty_list(copies);
	}
	sqlite3_free(copies);
	subject__free(&subject);
	return err;
}

int code_subject__find(struct code_subject *code, struct question *question, const char *name)
{
	struct subject subject = {};
	int err;

	*code = (struct code_subject){};
	err = find_copies(question->database, name, &code->copies);
	if (!err)
		err = (is_empty_list(code->copies) ? subject__find :
						     subject__look_for)(&subject, question, name);
	if (!err) {
		code->functions = sqlite3_mprintf("%s", subject.count ? subject.ids : "()");
		code->condition = sqlite3_mprintf(
			"(l.symbol_id IN %s OR l.inline_id IN (\n"
			"  WITH RECURSIVE inside(id) AS (SELECT id FROM main.inlines WHERE id IN %s\n"
			"    UNION SELECT i.id FROM inside JOIN main.inlines i ON i.parent_id = inside.id)\n"
			"  SELECT id FROM inside))",
			code->functions, code->copies);
		err = code->functions && code->condition ? 0 : -ENOMEM;
	}
	subject__free(&subject);
	return err;
}

void code_subject__free(struct code_subject *subject)
{
	sqlite3_free(subject->functions);
	sqlite3_free(subject->copies);
	sqlite3_free(subject->condition);
}

int lines__top(struct question *question, const struct code_subject *subject, const char *dso,
	       int64_t limit, sqlite3_stmt **rows)
{
	char *in_dso;
	int err = functions__dso_condition(question, dso, &in_dso);

	*rows = NULL;
	if (err)
		return err;
	return question__prepare(
		question, rows,
		"SELECT round(100.0 * sum(l.$) / iif(%d, sum(sum(l.$)) OVER (),\n"
		"         (SELECT total_$ FROM call_path_totals WHERE id = 1)), 2) AS share_pct,\n"
		"       sum(l.$) AS $, %scoalesce(i.name, y.name) AS function, dso,\n"
		"       l.file, l.line\n"
		"FROM lines l LEFT JOIN main.inlines i ON i.id = l.inline_id\n"
		"LEFT JOIN symbols_view y ON y.id = l.symbol_id\n"
		"WHERE l.$ > 0 AND %s%z\n"
		"GROUP BY l.file, l.line, function, dso ORDER BY 2 DESC, min(l.id) LIMIT %lld",
		subject != NULL,
		question__is_sampled(question) ? "" : "sum(executions) AS executions, ",
		subject ? subject->condition : "1", in_dso, (long long)limit);
}

int lines__annotation(struct question *question, const struct code_subject *subject,
		      sqlite3_stmt **rows)
{
	return question__prepare(
		question, rows,
		"WITH chosen AS (SELECT * FROM lines l WHERE %s),\n"
		"defined(file, line, symbol_id) AS (\n"
		"  SELECT file, line, id FROM functions WHERE id IN %s AND file != ''\n"
		"  UNION SELECT decl_file, decl_line, symbol_id FROM inlines WHERE id IN %s AND decl_file != ''),\n"
		"parts(file, line, symbol_id, executions, cost, inlined, taken) AS (\n"
		"  SELECT file, line, symbol_id, executions, $, NULL, NULL FROM chosen\n"
		"  UNION ALL SELECT *, NULL, NULL, NULL, NULL FROM defined\n"
		"  UNION ALL SELECT file, line, symbol_id, NULL, NULL, total_$, NULL FROM inlines\n"
		"    WHERE id NOT IN %s AND file != '' AND (symbol_id IN %s OR id IN (SELECT inline_id FROM chosen))\n"
		"  UNION ALL SELECT * FROM (\n"
		"    SELECT file, line, symbol_id, NULL, NULL, NULL,\n"
		"           " TAKEN_SHARE "\n"
		"    FROM blocks b JOIN chosen c ON c.id = b.line_id\n"
		"    WHERE taken NOT NULL AND b.executions > 0 ORDER BY address LIMIT -1))\n"
		"SELECT file, line, sum(executions) AS executions, sum(cost) AS $, sum(inlined) AS inlined_$,\n"
		"       group_concat(taken, ' ') AS taken, max(build_id) AS build_id\n"
		"FROM parts LEFT JOIN symbols y ON y.id = symbol_id LEFT JOIN dsos d ON d.id = y.dso_id\n"
		"GROUP BY file, line ORDER BY file IS NULL, file NOT IN (SELECT file FROM defined), file, line",
		subject->condition, subject->functions, subject->copies, subject->copies,
		subject->functions);
}

int lines__blocks(struct question *question, const struct code_subject *subject,
		  sqlite3_stmt **rows)
{
	return question__prepare(
		question, rows,
		"SELECT y.name AS function, address, nullif(l.file, '') || ':' || l.line AS source,\n"
		"       b.executions, b.period, code,\n"
		"       iif(taken NOT NULL AND b.executions > 0, " TAKEN_SHARE ", NULL) AS taken\n"
		"FROM blocks b JOIN lines l ON l.id = b.line_id LEFT JOIN symbols y ON y.id = l.symbol_id\n"
		"WHERE %s ORDER BY l.symbol_id, address",
		subject->condition);
}
