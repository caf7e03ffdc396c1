// SPDX-License-Identifier: GPL-2.0-or-later
#include <stdlib.h>
#include <string.h>

#include "cmd/database_source.h"
#include "cmd/format_options.h"
#include "report/rows.h"

static int query(struct database_source *source, const char *sql, enum listing_format format)
{
	struct error error = { 0 };
	struct database database;
	char *input = NULL;
	size_t size;
	int err = database__open(&database, source->path, &error);

	database_source__release(source);
	if (!err && !strcmp(sql, "-")) {
		sql = getdelim(&input, &size, '\0', stdin) < 0 ? "" : input;
		if (ferror(stdin))
			err = error__from_errno(&error, "standard input");
	}
	if (!err)
		err = rows__print_all(stdout, format, &database, sql);
	if (err && ferror(stdout))
		error__describe(&error, "standard output: %s", strerror(-err));
	free(input);
	database__close(&database);
	return err ? command__fail(&error, err) : STATUS_DONE;
}

struct query_request {
	struct database_source source;
	struct format_choice format;
};

static const struct option_group groups[] = {
	{ database_source_options, .offset = offsetof(struct query_request, source) },
	{ format_options, .offset = offsetof(struct query_request, format) },
	{},
};

static int query_main(int argc, char **argv)
{
	struct query_request request = {};
	enum listing_format format;
	struct operands operands;
	int status = options__parse(&query_command, &request, argc, argv, &operands);

	if (!status)
		status = format_choice__resolve(&request.format, &query_command, &format);
	if (status)
		return status;
	if (operands.count != 1 || !operands.words[0][0])
		return command__misuse(&query_command, "give the SQL as one argument, in quotes");
	return database_source__resolve(&request.source, &query_command) ?:
		       query(&request.source, operands.words[0], format);
}

const struct command query_command = {
	.name = "query",
	.summary = "run SQL on a database, read-only",
	.usage = "[-d trace.db | -i RECORDING] [--format table|csv|json] SQL",
	.description =
		"Runs SQLite statements that only read. With '-' they come from standard input.",
	.examples =
		"perf-db query 'select name, calls from functions_view order by 2 desc limit 9'\n"
		"perf-db query --format csv 'select * from calls_view' > calls.csv\n"
		"perf-db query 'select type, name from sqlite_schema'\n"
		"perf-db report top --sql | perf-db query -",
	.groups = groups,
	.operands_may_be_sql = true,
	.main = query_main,
};
