/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * SQLite's functions. A loadable extension must call them through the table that its
 * host hands it, so the files that include this are compiled a second time for that.
 */
#pragma once

#ifdef PERF_DB_EXTENSION
#include <sqlite3ext.h>
SQLITE_EXTENSION_INIT3
#else
#include <sqlite3.h>
#endif
