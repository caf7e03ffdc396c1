// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/draw/callgrind.h"

#include <string.h>

#include "base/install.h"
#include "base/text.h"

/* Each name follows a number in brackets, or one that starts with a bracket would be misread. */
static void print_name(FILE *out, const char *key, sqlite3_stmt *row, enum outline_column column)
{
	const char *name = statement__text(row, column);

	fprintf(out, "%s=(%lld) ", key, sqlite3_column_int64(row, OUTLINE_ID) + 1);
	text__print(out, *name ? name : "???");
	fputc('\n', out);
}

int callgrind__print(FILE *out, const struct question *question, sqlite3_stmt *rows)
{
	const char *metric = question->metric->name;
	long long own_line = 0;
	int err = 0;

	/* "Ir" is callgrind's own name for instructions. */
	fprintf(out,
		"# callgrind format\nversion: 1\ncreator: perf-db " PERF_DB_VERSION
		"\npositions: line\nevents: %s\nsummary: %lld\n",
		strcmp(metric, "insns") != 0 ? metric : "Ir", (long long)question->whole);
	while (database__next_row(question->database, rows, &err)) {
		bool is_edge = sqlite3_column_int(rows, OUTLINE_IS_EDGE);
		long long line = sqlite3_column_int64(rows, OUTLINE_LINE);

		if (!is_edge) {
			fputc('\n', out);
			own_line = line;
		}
		print_name(out, is_edge ? "cob" : "ob", rows, OUTLINE_DSO);
		print_name(out, is_edge ? "cfi" : "fl", rows, OUTLINE_FILE);
		print_name(out, is_edge ? "cfn" : "fn", rows, OUTLINE_NAME);
		/* After "calls=0", readers take the cost for the caller's own. Samples count no calls. */
		if (is_edge)
			fprintf(out, "calls=%lld %lld\n",
				max(sqlite3_column_int64(rows, OUTLINE_CALLS), 1), line);
		fprintf(out, "%lld %lld\n", own_line, sqlite3_column_int64(rows, OUTLINE_COST));
	}
	return err;
}
