/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Turns the constraints of a query into the conditions of a scan. A condition may
 * let too many rows through, but never too few: SQLite tests each row again, so
 * texts, reals and NULLs compare exactly as they do in a plain table.
 */
#pragma once

#include "compact/read/scan.h"
#include "compact/read/sqlite.h"

/*
 * The work of xBestIndex. @columns maps the table's columns in SQL to those of its
 * rows. Returns an SQLite result code.
 */
int plan__choose(sqlite3_index_info *info, enum table_id table, const uint8_t *columns);
/* The work of xFilter: sets the scan's order and conditions. 0 or -ENOMEM. */
int plan__apply(struct scan *scan, int order, const char *plan, int count, sqlite3_value **values);
