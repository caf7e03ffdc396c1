// SPDX-License-Identifier: GPL-2.0-or-later
#include "../../include/perf_db.h"

void library_mark(void)
{
	perf_db_mark("library");
}
