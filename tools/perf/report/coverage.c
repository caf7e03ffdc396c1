// SPDX-License-Identifier: GPL-2.0-or-later
/* Coverage in lcov's format, which geninfo(1) describes. */
#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "report/reports.h"
#include "source/coverage.h"

/* With no --dso: the binaries that have source lines, but for the system's libraries. */
#define BINARIES_SQL                                                                 \
	"SELECT id, long_name, build_id FROM dsos WHERE id IN"                       \
	" (SELECT dso_id FROM symbols WHERE id IN"                                   \
	"  (SELECT symbol_id FROM lines WHERE file IS NOT NULL AND executions > 0))" \
	" AND short_name NOT GLOB '[[]JIT*' AND coalesce("                           \
	"  %Q IN (short_name, long_name) OR instr(short_name, %Q || '.so') = 1,"     \
	"  long_name GLOB '/*' AND long_name NOT GLOB '/usr/lib*'"                   \
	"  AND long_name NOT GLOB '/lib*')"

static int read_blocks(struct database *database, int64_t dso_id, struct covered_binary *binary)
{
	sqlite3_stmt *rows;
	int err =
		database__query(database, &rows,
				"SELECT address, length(code), b.executions, taken FROM blocks b"
				" JOIN lines l ON l.id = line_id JOIN symbols y ON y.id = symbol_id"
				" WHERE dso_id = %lld",
				dso_id);

	while (database__next_row(database, rows, &err))
		err = covered_binary__add_block(binary, sqlite3_column_int64(rows, 0),
						sqlite3_column_int64(rows, 1),
						sqlite3_column_int64(rows, 2),
						sqlite3_column_int64(rows, 3));
	sqlite3_finalize(rows);
	return err;
}

static int read_calls(struct database *database, int64_t dso_id, struct covered_binary *binary)
{
	sqlite3_stmt *rows;
	int err = database__query(database, &rows,
				  "SELECT sym_start, calls FROM functions JOIN symbols USING (id)"
				  " WHERE dso_id = %lld",
				  dso_id);

	while (database__next_row(database, rows, &err))
		err = covered_binary__add_calls(binary, sqlite3_column_int64(rows, 0),
						sqlite3_column_int64(rows, 1));
	sqlite3_finalize(rows);
	return err;
}

static int add_binary(struct coverage *coverage, struct database *database, sqlite3_stmt *dso)
{
	int64_t id = sqlite3_column_int64(dso, 0);
	struct covered_binary binary;
	int err = covered_binary__open(&binary, statement__text(dso, 1), statement__text(dso, 2),
				       database->error);

	if (!err)
		err = read_blocks(database, id, &binary);
	if (!err)
		err = read_calls(database, id, &binary);
	if (!err)
		err = coverage__add_binary(coverage, &binary);
	covered_binary__close(&binary);
	return err;
}

/* The items of one kind in one file. */
struct section {
	const struct coverage_item *first, *end;
};

static void print_name(FILE *out, const char *name)
{
	text__print_field(out, name, ',');
	fputc('\n', out);
}

static size_t count_executed(struct section section)
{
	size_t count = 0;

	for (const struct coverage_item *item = section.first; item < section.end; item++)
		count += item->count > 0;
	return count;
}

static void print_functions(FILE *out, struct section section)
{
	for (const struct coverage_item *item = section.first; item < section.end; item++) {
		fprintf(out, "FN:%u,", item->line);
		print_name(out, item->name);
	}
	for (const struct coverage_item *item = section.first; item < section.end; item++) {
		fprintf(out, "FNDA:%" PRIu64 ",", item->count);
		print_name(out, item->name);
	}
	fprintf(out, "FNF:%td\nFNH:%zu\n", section.end - section.first, count_executed(section));
}

/* Each instruction is two of lcov's branches: not taken, and then taken. */
static void print_branches(FILE *out, struct section section)
{
	size_t followed = 0;

	for (const struct coverage_item *item = section.first; item < section.end; item++) {
		for (unsigned int way = 0; way < 2; way++) {
			uint64_t count = way ? item->taken : item->count - item->taken;

			fprintf(out, "BRDA:%u,0,%u,", item->line, 2 * item->ordinal + way);
			if (item->count)
				fprintf(out, "%" PRIu64 "\n", count);
			else
				fputs("-\n", out);
			followed += count > 0;
		}
	}
	fprintf(out, "BRF:%td\nBRH:%zu\n", 2 * (section.end - section.first), followed);
}

static void print_lines(FILE *out, struct section section)
{
	for (const struct coverage_item *item = section.first; item < section.end; item++)
		fprintf(out, "DA:%u,%" PRIu64 "\n", item->line, item->count);
	fprintf(out, "LF:%td\nLH:%zu\n", section.end - section.first, count_executed(section));
}

/* Takes the items of @file and @kind from the start of @rest. */
static struct section take_section(struct section *rest, const char *file, enum coverage_kind kind)
{
	const struct coverage_item *first = rest->first;

	while (rest->first < rest->end && rest->first->file == file && rest->first->kind == kind)
		rest->first++;
	return (struct section){ first, rest->first };
}

static void print_lcov(FILE *out, const struct coverage *coverage)
{
	struct section rest = { coverage->items.items,
				coverage->items.items + coverage->items.count };

	while (rest.first < rest.end) {
		const char *file = rest.first->file;

		fputs("TN:\nSF:", out);
		text__print(out, file);
		fputc('\n', out);
		print_functions(out, take_section(&rest, file, COVERAGE_FUNCTION));
		print_branches(out, take_section(&rest, file, COVERAGE_BRANCH));
		print_lines(out, take_section(&rest, file, COVERAGE_LINE));
		fputs("end_of_record\n", out);
	}
}

static int check_database(struct database *database)
{
	int64_t has_table, has_counts = 0;
	int err = database__integer(database, &has_table,
				    "SELECT count(*) FROM sqlite_schema WHERE name = 'blocks'");

	if (err)
		return err;
	if (!has_table)
		return database__lacks(database,
				       "it has no counts by line; export the recording again");
	err = database__integer(database, &has_counts,
				"SELECT 1 FROM blocks WHERE executions > 0 LIMIT 1");
	if (!err && !has_counts)
		return database__lacks(database,
				       "coverage needs a branch trace, exported with its calls");
	return err;
}

/* Every program that has a main() and ends by itself goes through one of these functions. */
static int warn_if_cut_short(struct database *database)
{
	int64_t lacks_end;
	int err = database__integer(
		database, &lacks_end,
		"SELECT max(name IN ('main', 'main.main')) AND NOT max(name IN ('exit', '__GI_exit', "
		"'_exit', '_Exit', '__GI__exit') OR name GLOB 'runtime.exit*') "
		"FROM main.functions JOIN main.symbols USING (id)");

	if (!err && lacks_end)
		warning("%s: the trace lacks the program's exit, as after --duration, --only or a fatal signal; "
			"code that ran after it is listed as never executed",
			database->path);
	return err;
}

int report__coverage(struct report *report)
{
	struct database *database = report->question.database;
	struct coverage coverage = { 0 };
	sqlite3_stmt *dsos = NULL;
	int err = check_database(database);

	if (!err)
		err = question__prepare(&report->question, &dsos, BINARIES_SQL,
					report->options->dso, report->options->dso);
	if (err || !dsos)
		return err;
	while (database__next_row(database, dsos, &err))
		err = add_binary(&coverage, database, dsos);
	sqlite3_finalize(dsos);
	if (!err && !coverage.items.count)
		err = database__lacks(database, "no %s has source lines; build it with -g",
				      report->options->dso ? "binary of that name" :
							     "program in it");
	if (!err)
		err = subject__note_folding(&report->question, NULL);
	if (!err && coverage.lacks_start)
		warning("%s: the trace lacks the start of main(), as after --last, --only or -p; "
			"code that ran outside it is listed as never executed",
			database->path);
	else if (!err)
		err = warn_if_cut_short(database);
	if (!err) {
		coverage__finish(&coverage);
		print_lcov(report->out, &coverage);
	}
	coverage__free(&coverage);
	return err;
}
