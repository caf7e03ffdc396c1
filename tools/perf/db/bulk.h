/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Writes the large tables, and their indexes, as pages. A b-tree is built in order
 * of id, so a row whose place has been passed is a straggler, left to libsqlite3.
 */
#pragma once

#include "base/error.h"
#include "db/pages.h"
#include "db/spool.h"
#include "db/sql.h"

struct bulk;

/* It takes the roots from @sql, and keeps @file and @folder. */
int bulk__open(struct bulk **opened, struct sql *sql, struct page_file *file, const char *folder);
/* The ids are from 0 to below ROWID_LIMIT. */
int bulk__append(struct bulk *bulk, enum table_id table, const int64_t *rows, size_t count);
/* A row of tracepoint_fields: the one large table that holds more than integers. */
int bulk__insert(struct bulk *bulk, enum table_id table, const struct value *row);
/* Ends the tables, and builds their indexes. */
int bulk__finish(struct bulk *bulk, bool threaded);
struct spool *bulk__stragglers(struct bulk *bulk);
/* What went wrong, where the number does not say. */
const struct error *bulk__error(const struct bulk *bulk);
void bulk__close(struct bulk *bulk);
