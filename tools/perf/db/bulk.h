/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Writes the large tables, and their indexes, as pages. The rows of an unordered
 * table may come in any order (see reorder.h). In another table, a row that is out of
 * order or too long for a page is a "leftover": libsqlite3 inserts it at the end.
 */
#pragma once

#include "base/error.h"
#include "db/pages.h"
#include "db/spool.h"
#include "db/sql.h"

struct bulk;

/* It asks @sql for the root pages. @file, and @folder for scratch files, must outlive it. */
int bulk__open(struct bulk **opened, struct sql *sql, struct page_file *file, const char *folder);
/* Rows of a bulk table. Their ids are from 0 to ROWID_LIMIT - 1. */
int bulk__append(struct bulk *bulk, enum table_id table, const int64_t *rows, size_t count);
/* A row of a large table that is not bulk. */
int bulk__insert(struct bulk *bulk, enum table_id table, const struct value *row);
/* Ends the bulk tables, or else the other large ones, and builds their indexes. */
int bulk__finish(struct bulk *bulk, bool is_bulk, bool threaded);
struct spool *bulk__leftovers(struct bulk *bulk);
/* The message for a failure whose errno does not explain it. */
const struct error *bulk__error(const struct bulk *bulk);
void bulk__close(struct bulk *bulk);
