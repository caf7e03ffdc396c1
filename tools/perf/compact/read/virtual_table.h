/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The SQLite module behind `samples` and `calls` in a compact database. */
#pragma once

struct sqlite3;

/* Lets a connection read compact databases, attached ones too. Returns an SQLite result code. */
int virtual_table__register(struct sqlite3 *db);
