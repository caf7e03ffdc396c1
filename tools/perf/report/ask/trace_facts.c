// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/ask/trace_facts.h"

int trace_facts__read(struct trace_facts *facts, struct database *database)
{
	sqlite3_stmt *row;
	int err = database__query(database, &row,
				  "SELECT max(key = 'trace' AND value = 'intel_bts'),"
				  " max(key = 'complete' AND value),"
				  " max(key = 'narrowed' AND value),"
				  " max(iif(key = 'samples', value, 0)),"
				  " max(iif(key = 'branches', value, 0)) FROM trace_info");

	*facts = (struct trace_facts){};
	if (database__next_row(database, row, &err))
		*facts = (struct trace_facts){ .is_bts = sqlite3_column_int(row, 0),
					       .is_complete = sqlite3_column_int(row, 1),
					       .is_narrowed = sqlite3_column_int(row, 2),
					       .samples = sqlite3_column_double(row, 3),
					       .branches = sqlite3_column_double(row, 4) };
	sqlite3_finalize(row);
	return err;
}
