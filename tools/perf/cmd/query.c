// SPDX-License-Identifier: GPL-2.0-or-later
#include <stdlib.h>
#include <string.h>

#include "cmd/database_source.h"
#include "cmd/format_options.h"
#include "cmd/scope_options.h"
#include "report/ask/losses.h"
#include "report/rows.h"
#include "report/scope/scope.h"

struct query_request {
	struct database_source source;
	struct format_choice format;
	struct scope scope;
};

static const struct option_group groups[] = {
	{ database_source_options, .offset = offsetof(struct query_request, source) },
	{ format_options, .offset = offsetof(struct query_request, format) },
	{ part_options, offsetof(struct query_request, scope), .is_later = true,
	  .heading = "With these, the tables and their totals hold only a part of the trace:" },
	{ frame_options, offsetof(struct query_request, scope), .is_later = true,
	  .heading = "These choose the frames of the totals:" },
	{},
};

static int answer(struct query_request *request, const char *sql, enum listing_format format)
{
	struct error error = {};
	struct database database;
	int status = database_source__resolve(&request->source, &query_command), err;

	if (status)
		return status;
	err = database__open(&database, request->source.path, &error);
	database_source__release(&request->source);
	/* The user did not make this database, and may never have seen the export's warnings. */
	if (!err && request->source.is_reused)
		database__warn_of_losses(&database);
	if (!err)
		err = scope__apply(&request->scope, &database, SCOPE_TOTALS) ?:
			      rows__print_all(stdout, format, &database, sql);
	if (err && ferror(stdout))
		error__describe(&error, "standard output: %s", strerror(-err));
	database__close(&database);
	return err ? command__fail(&error, err) : STATUS_DONE;
}

/* @sql is "-" for standard input. */
static int query(struct query_request *request, char *sql, enum listing_format format)
{
	char *input = NULL, nothing[] = "";
	struct error error = {};
	size_t size;
	int status;

	if (!strcmp(sql, "-"))
		sql = getdelim(&input, &size, '\0', stdin) < 0 ? nothing : input;
	if (ferror(stdin))
		status = command__fail(&error, error__from_errno(&error, "standard input"));
	else
		status = scope_options__take_comments(&request->scope, &query_command, &sql) ?:
				 answer(request, sql, format);
	free(input);
	return status;
}

static int query_main(int argc, char **argv)
{
	struct query_request request = {};
	enum listing_format format;
	struct operands operands;
	int status = options__parse(&query_command, &request, argc, argv, &operands);

	if (!status && (operands.count != 1 || !operands.words[0][0]))
		status = command__misuse(&query_command, "give the SQL as one argument, in quotes");
	if (!status)
		status = format_choice__resolve(&request.format, &query_command, &format) ?:
				 query(&request, operands.words[0], format);
	scope__free(&request.scope);
	return status;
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
