// SPDX-License-Identifier: GPL-2.0-or-later
/* The entry point of the loadable extension, for the sqlite3 shell, Python and other hosts. */
#include <sqlite3ext.h>

#include "compact/read/virtual_table.h"

/* The first version with sqlite3_vtab_in(), which gives us all the values of an IN at once. */
#define OLDEST_SQLITE 3038000

SQLITE_EXTENSION_INIT1

__attribute__((visibility("default"))) int sqlite3_extension_init(sqlite3 *db, char **message,
								  const sqlite3_api_routines *api);

int sqlite3_extension_init(sqlite3 *db, char **message, const sqlite3_api_routines *api)
{
	SQLITE_EXTENSION_INIT2(api);
	if (sqlite3_libversion_number() < OLDEST_SQLITE) {
		*message = sqlite3_mprintf("perf-db needs SQLite 3.38 or later, and this is %s",
					   sqlite3_libversion());
		return SQLITE_ERROR;
	}
	return virtual_table__register(db);
}
