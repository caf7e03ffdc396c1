// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/ask/subject.h"

#include <string.h>

#include "base/symbol_name.h"
#include "base/text.h"
#include "report/ask/base_name.h"
#include "report/ask/near_names.h"

/* What runs for glibc's strcmp is one of __strcmp_avx2, __strcmp_evex, __strcmp_sse42... */
#define CPU_VARIANT "name GLOB '__%q_[aes][vs][xes]*'"
#define OWN_NAMES "SELECT id, name FROM functions_view"
#define FOLDED_NAMES "SELECT symbol_id, name FROM folded_names"
/* The aliases in a system's libraries, such as index for strchr, are not worth a notice. */
#define OF_PROGRAM \
	"d.long_name NOT GLOB '/usr/*' AND d.long_name NOT GLOB '/lib*' AND d.long_name GLOB '/*'"
#define MAX_FOLDED_NOTICES 3

/* A method without its class or package, and perhaps without its parameters. */
#define DOTTED_NAME "(name GLOB '*.%q' OR substr(name, 1, instr(name, '(') - 1) GLOB '*.%q')"

/* Makes the subject the rows of functions_view that meet @condition. Frees @condition. */
static int select_where(struct subject *subject, struct question *question, char *condition)
{
	const char *metric = question->metric->name;
	sqlite3_stmt *row;
	int err;

	if (!condition)
		return -ENOMEM;
	sqlite3_free(subject->ids);
	subject->ids = sqlite3_mprintf("(SELECT id FROM functions_view WHERE %s)", condition);
	err = database__query(question->database, &row,
			      "SELECT count(*), sum(calls), sum(self_%s), sum(total_%s) "
			      "FROM functions_view WHERE %z",
			      metric, metric, condition);
	if (database__next_row(question->database, row, &err)) {
		subject->count = sqlite3_column_int64(row, 0);
		subject->calls = sqlite3_column_int64(row, 1);
		subject->self = sqlite3_column_int64(row, 2);
		subject->total = sqlite3_column_int64(row, 3);
	}
	sqlite3_finalize(row);
	return subject->ids ? err : -ENOMEM;
}

/* Plain SQL cannot match a C++ name without its arguments, so the condition lists ids. */
static int select_by_short_name(struct subject *subject, struct question *question,
				const char *names, bool (*answers_to)(const char *, const char *),
				const char *name, const char *place)
{
	sqlite3_str *ids = sqlite3_str_new(NULL);
	sqlite3_stmt *row;
	int err = database__query(question->database, &row, "%s", names);

	while (database__next_row(question->database, row, &err))
		if (answers_to(statement__text(row, 1), name))
			sqlite3_str_appendf(ids, "%s%lld", sqlite3_str_length(ids) ? ", " : "",
					    sqlite3_column_int64(row, 0));
	sqlite3_finalize(row);
	if (!err)
		err = select_where(subject, question,
				   sqlite3_mprintf("id IN (%s)%s", sqlite3_str_value(ids), place));
	sqlite3_free(sqlite3_str_finish(ids));
	return err;
}

/* @place is "" or a further condition that starts with AND. */
static int select_by_name(struct subject *subject, struct question *question, const char *name,
			  const char *place)
{
	int64_t has_variants = 0;
	int err = 0;

	if (!strpbrk(name, "*?["))
		err = database__integer(question->database, &has_variants,
					"SELECT 1 FROM functions_view WHERE " CPU_VARIANT, name);
	if (err)
		return err;
	if (has_variants)
		return select_where(subject, question,
				    sqlite3_mprintf("(name = %Q OR " CPU_VARIANT ")%s", name, name,
						    place));
	err = select_where(subject, question, sqlite3_mprintf("name = %Q%s", name, place));
	if (!err && !subject->count)
		err = select_by_short_name(subject, question, OWN_NAMES, symbol_name__answers_to,
					   name, place);
	if (!err && !subject->count && database__has_table(question->database, "folded_names"))
		err = select_by_short_name(subject, question, FOLDED_NAMES, symbol_name__answers_to,
					   name, place);
	if (!err && !subject->count)
		err = select_where(subject, question,
				   sqlite3_mprintf(BASE_NAME("name") " = %Q%s", name, place));
	if (!err && !subject->count && !strpbrk(name, "*?["))
		err = select_where(subject, question,
				   sqlite3_mprintf(DOTTED_NAME "%s", name, name, place));
	if (!err && !subject->count)
		err = select_by_short_name(subject, question, OWN_NAMES,
					   symbol_name__answers_to_go_name, name, place);
	return err;
}

/* @at is the '@' in the subject's name, before a dso or a source file. */
static int select_by_name_and_place(struct subject *subject, struct question *question,
				    const char *at)
{
	char *name = sqlite3_mprintf("%.*s", (int)(at - subject->name), subject->name);
	char *place =
		sqlite3_mprintf(" AND (dso = %Q OR substr('/' || file, -length(%Q) - 1) = '/%q')",
				at + 1, at + 1, at + 1);
	int err = name && place ? select_by_name(subject, question, name, place) : -ENOMEM;

	sqlite3_free(name);
	sqlite3_free(place);
	return err;
}

int subject__look_for(struct subject *subject, struct question *question, const char *wanted)
{
	const char *at = strrchr(wanted, '@'), *id = text__after(wanted, SUBJECT_BY_ID);
	int err;

	*subject = (struct subject){ .name = wanted };
	if (id && *id && !id[strspn(id, "0123456789")])
		return select_where(subject, question, sqlite3_mprintf("id = %s", id));
	/* The '@' may be part of the name, as in "malloc@plt". */
	err = select_by_name(subject, question, wanted, "");
	if (!err && !subject->count && at)
		err = select_by_name_and_place(subject, question, at);
	return err;
}

int subject__note_folding(struct question *question, const char *ids)
{
	sqlite3_stmt *row;
	int err;

	if (question->database->has_noted_folding ||
	    !database__has_table(question->database, "folded_names"))
		return 0;
	err = database__query(
		question->database, &row,
		"SELECT y.name, min(n.name), count(*) FROM folded_names n JOIN functions f ON f.id = n.symbol_id "
		"JOIN symbols y ON y.id = f.id JOIN dsos d ON d.id = y.dso_id WHERE %s%s "
		"GROUP BY f.id ORDER BY f.total_insns + f.total_period DESC LIMIT %d",
		ids ? "n.name != y.name AND f.id IN " : OF_PROGRAM, ids ?: "", MAX_FOLDED_NOTICES);
	while (database__next_row(question->database, row, &err)) {
		question->database->has_noted_folding = true;
		notice("'%s' and '%s'%s are folded into one function, so their costs are joined; see folded_names_view",
		       statement__text(row, 0), statement__text(row, 1),
		       sqlite3_column_int(row, 2) > 1 ? ", with others," : "");
	}
	sqlite3_finalize(row);
	return err;
}

void subject__note_if_several(const char *wanted, int64_t count)
{
	if (count > 1)
		notice("%lld functions answer to '%s' and are taken together; "
		       "NAME@DSO or NAME@FILE picks one",
		       (long long)count, wanted);
}

int subject__note_clones(const struct subject *subject, struct database *database)
{
	char *clones;
	int err = database__text(
		database, &clones,
		"SELECT group_concat(quote(name), ', ') FROM functions_view WHERE instr(name, '.') AND id NOT IN %s\n"
		"AND (" BASE_NAME(
			"name") ", dso) IN (SELECT name, dso FROM functions_view WHERE id IN %s)\n"
				"AND id IN (SELECT callee_id FROM call_edges WHERE caller_id != callee_id AND caller_id NOT IN %s)",
		subject->ids, subject->ids, subject->ids);

	if (!err && *clones)
		notice("the compiler also made %s of '%s'; calls that go straight there are not counted here",
		       clones, subject->name);
	sqlite3_free(clones);
	return err;
}

int subject__find(struct subject *subject, struct question *question, const char *wanted)
{
	int err = subject__look_for(subject, question, wanted);

	if (err)
		return err;
	if (!subject->count)
		return near_names__suggest(question->database, wanted);
	subject__note_if_several(wanted, subject->count);
	return question->sql_out ? 0 : subject__note_folding(question, subject->ids);
}

void subject__free(struct subject *subject)
{
	sqlite3_free(subject->ids);
	subject->ids = NULL;
}
