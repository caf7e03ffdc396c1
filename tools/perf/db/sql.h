/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The writer's use of libsqlite3: a connection for one transaction at a time. */
#pragma once

#include "base/error.h"
#include "db/vfs.h"
#include "schema/tables.h"

struct sql {
	/* The caller sets these. */
	int fd;
	unsigned int page_size;
	bool branch_columns;
	struct error *error;

	struct fd_vfs vfs;
	sqlite3 *db;
	sqlite3_stmt *inserts[TABLE_COUNT];
	sqlite3_stmt *mark_comm;
};

int sql__begin(struct sql *sql);
int sql__create_schema(struct sql *sql);
/* The root of a table or an index. */
int sql__root_page(struct sql *sql, const char *name, uint32_t *root);
/* @row has the table's arity. */
int sql__insert(struct sql *sql, enum table_id table, const struct value *row);
/* Sets comms.has_calls. */
int sql__mark_comm(struct sql *sql, int64_t comm_id);
int sql__commit(struct sql *sql);
void sql__close(struct sql *sql);

/* Says that two rows have the same id, and returns -EINVAL. */
int sql__duplicate(struct error *error, enum table_id table, int64_t id);
