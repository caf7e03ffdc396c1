// SPDX-License-Identifier: GPL-2.0-or-later
#include "export/database.h"

struct database_sink {
	struct row_sink sink;
	struct db_writer *writer;
};

static struct db_writer *writer_of(struct row_sink *sink)
{
	return container_of(sink, struct database_sink, sink)->writer;
}

static int write_row(struct row_sink *sink, enum table_id table, const struct value *values,
		     size_t count)
{
	return db_writer__insert(writer_of(sink), table, values, count);
}

static int write_batch(struct row_sink *sink, enum table_id table, const int64_t *rows,
		       size_t count)
{
	return db_writer__append(writer_of(sink), table, rows, count);
}

int export__to_database(struct session *session, const struct export_filter *filter,
			struct db_writer *writer, struct session_sink *observer)
{
	struct database_sink database = {
		.sink = { .row = write_row, .batch = write_batch, .observer = observer },
		.writer = writer,
	};

	return export__session(session, filter, &database.sink) ?: db_writer__finish(writer);
}
