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
	bool branch_columns; /* the short form of the samples table */
	bool compact; /* the tables that the schema calls compressed are virtual */
	struct error *error;

	struct fd_vfs vfs;
	sqlite3 *db; /* open from sql__begin() to sql__close() */
	sqlite3_stmt *inserts[COMPACT_TABLE_COUNT]; /* each is NULL until first used */
	sqlite3_stmt *set_flags[COMPACT_TABLE_COUNT]; /* likewise */
};

static inline bool sql__is_virtual(const struct sql *sql, enum table_id table)
{
	return sql->compact && schema__table(table)->compressed;
}

int sql__begin(struct sql *sql);
int sql__create_schema(struct sql *sql);
/* The root page of a table or an index. */
int sql__root_page(struct sql *sql, const char *name, uint32_t *root);
/* @row has the table's arity. */
int sql__insert(struct sql *sql, enum table_id table, const struct value *row);
/* Sets the table's referenced flag in one row. */
int sql__set_flag(struct sql *sql, enum table_id table, int64_t id);
int sql__commit(struct sql *sql);
void sql__close(struct sql *sql);

/* Says that two rows have the same id, and returns -EINVAL. */
int sql__duplicate(struct error *error, enum table_id table, int64_t id);
