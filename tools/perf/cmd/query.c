// SPDX-License-Identifier: GPL-2.0-or-later
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/commands.h"
#include "report/ask/listing.h"

static int run_statements(struct database *database, const char *sql, enum listing_format format)
{
	bool printed = false;

	while (*sql) {
		sqlite3_stmt *statement;
		int64_t rows = database__prepare(database, &statement, sql, &sql);

		if (!rows && statement) {
			if (printed && format != LISTING_JSON && sqlite3_column_count(statement))
				putchar('\n');
			rows = listing__print_statement(stdout, format, database, statement, NULL);
			printed |= sqlite3_column_count(statement) > 0;
			sqlite3_finalize(statement);
		}
		if (rows < 0 && ferror(stdout))
			error__describe(database->error, "standard output: %s", strerror(-rows));
		if (rows < 0)
			return (int)rows;
	}
	return 0;
}

static int query(const char *path, const char *sql, enum listing_format format)
{
	struct error error = { 0 };
	struct database database;
	char *input = NULL;
	size_t size;
	int err = database__open(&database, path, &error);

	if (!err && !strcmp(sql, "-")) {
		sql = getdelim(&input, &size, '\0', stdin) < 0 ? "" : input;
		if (ferror(stdin))
			err = error__from_errno(&error, "standard input");
	}
	if (!err)
		err = run_statements(&database, sql, format);
	free(input);
	database__close(&database);
	return err ? command__fail(&error, err) : STATUS_DONE;
}

static int query_main(int argc, char **argv)
{
	static const struct option options[] = {
		{ "database", required_argument, NULL, 'd' },
		{ "format", required_argument, NULL, 'F' },
		{ "help", no_argument, NULL, 'h' },
		{ 0 },
	};
	enum listing_format format = LISTING_TABLE;
	const char *path = "trace.db";
	int found;

	while ((found = getopt_long(argc, argv, ":d:h", options, NULL)) != -1) {
		if (found == 'h')
			return command__help(&query_command);
		if (found == 'd')
			path = optarg;
		else if (found != 'F')
			return command__bad_option(&query_command, found, argv);
		else if (listing__parse_format(optarg, &format))
			return command__bad_value(&query_command, "--format", "table, csv or json");
	}
	if (argc - optind != 1 || !argv[optind][0])
		return command__misuse(&query_command, "give the SQL as one argument, in quotes");
	return query(path, argv[optind], format);
}

const struct command query_command = {
	.name = "query",
	.summary = "run SQL on a database, read-only",
	.help = "usage: perf-db query [-d trace.db] [--format table|csv|json] SQL\n"
		"\n"
		"Runs SQLite statements that only read. With '-' they come from standard input.\n"
		"\n"
		"Options:\n"
		"  -d, --database FILE   the database (trace.db)\n"
		"      --format FORMAT   table (the default), csv or json\n"
		"\n"
		"Examples:\n"
		"  perf-db query 'select name, calls from functions_view order by 2 desc limit 9'\n"
		"  perf-db query --format csv 'select * from calls_view' > calls.csv\n"
		"  perf-db query 'select type, name from sqlite_schema'\n"
		"  perf-db report top --sql | perf-db query -\n",
	.main = query_main,
};
