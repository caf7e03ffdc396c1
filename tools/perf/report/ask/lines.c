// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/ask/lines.h"

#include <string.h>

#include "base/symbol_name.h"
#include "base/text.h"
#include "report/ask/functions.h"

/* Of the block b, as text. Only a branch that is never or always taken gets 0% or 100%. */
#define TAKEN_SHARE                                                                       \
	"printf('%%g%%%%', iif(taken IN (0, b.executions), 100 * taken / b.executions,\n" \
	"             max(0.1, min(99.9, round(100.0 * taken / b.executions, 1)))))"

/* Whether a path ends with a name, which the format takes twice. */
#define IS_FILE(path) "substr('/' || " path ", -length(%Q) - 1) = '/' || %Q"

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

/* A copy's name lacks the parameters if the function had no linkage name. */
static bool is_same_name(const char *copy, const char *wanted)
{
	const char *rest = text__after(wanted, copy);

	return rest && (!*rest || *rest == '(');
}

static bool is_short_name(const char *copy, const char *wanted)
{
	return symbol_name__answers_to(copy, wanted) ||
	       symbol_name__answers_to_go_name(copy, wanted);
}

/* Lists the ids of the inlined copies of @name, which is NAME, NAME@DSO or NAME@FILE. */
static int find_copies(struct database *database, const char *name, char **ids)
{
	const char *at = strrchr(name, '@'), *place = at ? at + 1 : NULL;
	char *bare = sqlite3_mprintf("%.*s", (int)(at ? at - name : (ptrdiff_t)strlen(name)), name);
	sqlite3_stmt *row = NULL;
	int64_t is_whole_name;
	sqlite3_str *list;
	int err;

	if (!bare)
		return -ENOMEM;
	list = sqlite3_str_new(NULL);
	/* As among functions: if something is called just "free", Pool::free() is not meant. */
	err = database__integer(
		database, &is_whole_name,
		"SELECT %Q IN (SELECT name FROM main.functions_view UNION ALL SELECT name FROM main.inlines)",
		bare);
	if (!err)
		err = database__query(
			database, &row,
			"SELECT i.name, group_concat(i.id, ', ') FROM main.inlines i JOIN symbols_view y ON y.id = symbol_id "
			"WHERE %Q IS NULL OR dso = %Q OR " IS_FILE(
				"decl_file") " OR (decl_file IS NULL AND "
					     "i.id IN (SELECT inline_id FROM main.lines WHERE " IS_FILE(
						     "file") ")) GROUP BY 1",
			place, place, place, place, place, place);
	while (database__next_row(database, row, &err))
		if (is_same_name(statement__text(row, 0), bare) ||
		    (!is_whole_name && is_short_name(statement__text(row, 0), bare)))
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

int code_subject__inlining(struct database *database, const char *name, enum inlining *inlining)
{
	struct question question = { database, .metric = &(struct metric){ .name = "insns" } };
	int64_t is_inlined = 0;
	struct subject subject;
	char *copies = NULL;
	int err;

	*inlining = INLINED_NOWHERE;
	if (!database__has_rows(database, "inlines"))
		return 0;
	err = subject__look_for(&subject, &question, name) ?: find_copies(database, name, &copies);
	/*
	 * A copy in the function itself is already a part of its cost. The loader inlines its own
	 * malloc() and the like, which nobody means.
	 */
	if (!err)
		err = database__integer(
			database, &is_inlined,
			"SELECT 1 FROM main.inlines i JOIN symbols_view y ON y.id = symbol_id WHERE i.id IN %s "
			"AND symbol_id NOT IN %s AND NOT (%d AND dso GLOB 'ld-linux*')",
			copies, subject.ids, subject.count > 0);
	if (is_inlined)
		*inlining = subject.count ? INLINED_IN_PLACES : INLINED_EVERYWHERE;
	sqlite3_free(copies);
	subject__free(&subject);
	return err;
}

/* subject__find() says this of functions that have no copies. */
static int note_if_several(const struct code_subject *code, struct database *database,
			   const char *name)
{
	int64_t count;
	int err = database__integer(
		database, &count,
		"WITH called AS (SELECT name, line FROM functions_view WHERE id IN %s) "
		"SELECT count(*) FROM (SELECT name FROM called UNION SELECT name FROM main.inlines i "
		"WHERE id IN %s AND NOT EXISTS (SELECT 1 FROM called WHERE called.line = i.decl_line))",
		code->functions, code->copies);

	if (!err)
		subject__note_if_several(name, count);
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
	if (!err && !is_empty_list(code->copies))
		err = note_if_several(code, question->database, name);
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

/*
 * "inlined_at" pairs each row of lines with the calls through which it was inlined into the
 * subject. A row counts once for a line that holds several of those, as "xs.map(|x| f(x))" does.
 */
int lines__annotation(struct question *question, const struct code_subject *subject,
		      sqlite3_stmt **rows)
{
	return question__prepare(
		question, rows,
		"WITH RECURSIVE chosen AS (SELECT * FROM lines l WHERE %s),\n"
		"around(line_id, copy) AS (SELECT id, inline_id FROM chosen WHERE inline_id\n"
		"  UNION SELECT line_id, parent_id FROM around JOIN main.inlines i ON i.id = copy\n"
		"    WHERE i.id NOT IN %s OR symbol_id IN %s),\n"
		"inlined_at AS (SELECT DISTINCT line_id, file, line FROM around JOIN main.inlines i ON i.id = copy\n"
		"  WHERE file != '' AND (i.id NOT IN %s OR symbol_id IN %s)),\n"
		"defined(file, line, symbol_id) AS (\n"
		"  SELECT file, line, id FROM functions WHERE id IN %s AND file != ''\n"
		"  UNION SELECT decl_file, decl_line, symbol_id FROM inlines WHERE id IN %s AND decl_file != ''),\n"
		"parts(file, line, symbol_id, executions, cost, inlined, taken) AS (\n"
		"  SELECT file, line, symbol_id, executions, $, NULL, NULL FROM chosen\n"
		"  UNION ALL SELECT *, NULL, NULL, NULL, NULL FROM defined\n"
		"  UNION ALL SELECT a.file, a.line, symbol_id, NULL, NULL, c.$, NULL\n"
		"    FROM inlined_at a JOIN chosen c ON c.id = line_id WHERE (a.file, a.line) IS NOT (c.file, c.line)\n"
		"  UNION ALL SELECT * FROM (\n"
		"    SELECT file, line, symbol_id, NULL, NULL, NULL,\n"
		"           " TAKEN_SHARE "\n"
		"    FROM blocks b JOIN chosen c ON c.id = b.line_id\n"
		"    WHERE taken NOT NULL AND b.executions > 0 ORDER BY address LIMIT -1))\n"
		"SELECT file, line, sum(executions) AS executions, sum(cost) AS $, sum(inlined) AS inlined_$,\n"
		"       group_concat(taken, ' ') AS taken, max(build_id) AS build_id\n"
		"FROM parts LEFT JOIN symbols y ON y.id = symbol_id LEFT JOIN dsos d ON d.id = y.dso_id\n"
		"GROUP BY file, line ORDER BY file IS NULL, file NOT IN (SELECT file FROM defined), file, line",
		subject->condition, subject->copies, subject->functions, subject->copies,
		subject->functions, subject->functions, subject->copies);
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
