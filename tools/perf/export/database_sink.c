// SPDX-License-Identifier: GPL-2.0-or-later
#include "export/database_sink.h"

static struct database_sink *database_of(struct row_sink *sink)
{
	return container_of(sink, struct database_sink, sink);
}

static int write_row(struct row_sink *sink, enum table_id table, const struct value *values,
		     size_t count)
{
	return db_writer__insert(database_of(sink)->db, table, values, count);
}

static int write_batch(struct row_sink *sink, enum table_id table, const int64_t *rows,
		       size_t count)
{
	struct database_sink *database = database_of(sink);

	if (database->compact && table == TABLE_SAMPLES)
		return compact_writer__add_samples(database->compact, (const void *)rows, count);
	if (database->compact && table == TABLE_CALLS)
		return compact_writer__add_calls(database->compact, (const void *)rows, count);
	return db_writer__append(database->db, table, rows, count);
}

static int write_branches(struct row_sink *sink, const struct branch_rows *rows)
{
	struct database_sink *database = database_of(sink);

	return compact_steps__add(&database->steps, database->compact, rows);
}

static int end_batches(struct row_sink *sink)
{
	return db_writer__end_bulk_tables(database_of(sink)->db);
}

int database_sink__open(struct database_sink *database, struct db_writer *db, unsigned int jobs)
{
	*database = (struct database_sink){ .sink = { .row = write_row, .batch = write_batch },
					    .db = db };
	if (!db_writer__is_compact(db)) {
		database->sink.end_batches = end_batches;
		return 0;
	}
	database->sink.branches = write_branches;
	return compact_writer__open(&database->compact, db, jobs);
}

int database_sink__finish(struct database_sink *database)
{
	int err = database->compact ? compact_writer__finish(database->compact) : 0;

	if (err)
		return err;
	return db_writer__finish(database->db);
}

void database_sink__close(struct database_sink *database)
{
	compact_writer__close(database->compact);
	database->compact = NULL;
	step_cache__free(&database->steps);
}
