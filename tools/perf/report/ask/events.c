// SPDX-License-Identifier: GPL-2.0-or-later
/* The reports on single events: aborted transactions and markers. */
#include "report/ask/report.h"

int report__aborts(struct report *report)
{
	int64_t rows;

	if (!report->options->sql && !database__has_rows(report->database, "transactions"))
		return report__lacks(report,
				     "has no aborted transactions; they are recorded on a CPU with "
				     "TSX, by Intel PT or by 'perf record --transaction -W', "
				     "and left out by 'export --no-samples'");
	rows = report__list(
		report,
		"SELECT count(*) AS aborts,\n"
		"       round(100.0 * count(*) / sum(count(*)) OVER (), 2) AS share_pct,\n"
		"       sum(weight) AS total_weight, symbol AS function, dso, flags,"
		" abort_code\n"
		"FROM transactions_view GROUP BY symbol_id, flags, abort_code\n"
		"ORDER BY total_weight DESC, aborts DESC, symbol_id LIMIT %lld",
		report__row_limit(report, 0));
	return (int)min(rows, 0);
}

int report__markers(struct report *report)
{
	int64_t rows;

	if (!report->options->sql && !database__has_rows(report->database, "markers"))
		return report__lacks(report, "has no markers; perf_db_mark() in a program and "
					     "'perf-db mark' in a script add them");
	rows = report__list(report,
			    "SELECT time - first_value(time) OVER (ORDER BY id) AS elapsed_time,\n"
			    "       tid, text, counter, value, delta\n"
			    "FROM markers_view ORDER BY id LIMIT %lld",
			    report__row_limit(report, 0));
	return (int)min(rows, 0);
}
