/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Writes the tables that the schema describes, and knows nothing of traces. It adds
 * the rows of id 0 itself. The database gets its name only when it is whole.
 */
#pragma once

#include <sys/types.h>

#include "base/error.h"
#include "schema/tables.h"

struct db_writer;

struct db_options {
	const char *path;
	bool replace; /* otherwise a file of that name is an error, -EEXIST */
	bool branch_columns; /* the short form of the samples table */
	mode_t mode; /* the most that the file may allow; the umask applies too */
	gid_t group; /* the group to which the mode's group bits were given */
	unsigned int jobs; /* above 1, another thread writes the pages; above 2, one encodes them */
	unsigned int page_size; /* 0 for the default */
	bool compact; /* the rows of the compressed tables are left to compact/write/writer.h */
};

/* The writer reports failures in @error for as long as it lives. */
int db_writer__open(struct db_writer **opened, const struct db_options *options,
		    struct error *error);
/* One row of any table. Missing values at its end are 0; extra ones are ignored. */
int db_writer__insert(struct db_writer *writer, enum table_id table, const struct value *values,
		      size_t count);
/* Rows of a bulk table, each of its arity. They are copied. */
int db_writer__append(struct db_writer *writer, enum table_id table, const int64_t *rows,
		      size_t count);
/* The bytes in the file so far. */
uint64_t db_writer__size(const struct db_writer *writer);
/* Promises that bulk tables get no more rows, so that their indexes can be built meanwhile. */
int db_writer__end_bulk_tables(struct db_writer *writer);
/* Builds the indexes, and gives the database its name. */
int db_writer__finish(struct db_writer *writer);
/* Leaves nothing behind unless the database was finished. */
void db_writer__close(struct db_writer *writer);

/* The rest is for the writer of a compact database's virtual tables. */

bool db_writer__is_compact(const struct db_writer *writer);
/* The folder for scratch files. */
const char *db_writer__folder(const struct db_writer *writer);
/* Sets the referenced flags as these rows of a bulk table would, without storing the rows. */
int db_writer__note_references(struct db_writer *writer, enum table_id referrer,
			       const int64_t *rows, size_t count);
/* Returns @err. A failure stops the writer, and gets a message that names the file. */
int db_writer__check(struct db_writer *writer, int err);
