// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A database is written in three phases.
 *
 * 1. libsqlite3 creates the schema. Every table and index is an empty root page.
 * 2. Rows come. Those of the large tables become pages at the end of the file, and
 *    at last the roots are replaced. The other rows are spooled.
 * 3. libsqlite3 opens the file again, and inserts the spooled rows and the large
 *    tables' stragglers.
 *
 * The second phase is a pipeline: the caller makes rows, the bulk module encodes
 * them, and the page file writes. Given three jobs, each stage has a thread. Each
 * takes its work in order, so the file is the same whatever their number.
 */
#include "db/writer.h"

#include <assert.h>
#include <inttypes.h>

#include "base/hash.h"
#include "base/interrupt.h"
#include "db/bulk.h"
#include "db/cell.h"
#include "db/file.h"

#define DEFAULT_PAGE_SIZE 4096

/* What the buffers that go to the encoding thread are filled with. */
struct batch {
	uint32_t table, count;
	int64_t rows[];
};

struct db_writer {
	char *name; /* as the caller gave it */
	struct error *error;
	struct error cause; /* the message, before the name is put to it */
	int failure; /* once there is one, nothing more is done */

	struct db_file file;
	struct sql sql;
	struct page_file pages;
	struct bulk *bulk;
	struct relay *batches; /* NULL if the caller's thread encodes */
	bool threaded;
	size_t batched; /* bytes in the relay's buffer */
	struct spool fields; /* tracepoint_fields, which become pages at the end of phase two */
	struct spool small_rows;
	struct hash comms_with_calls;
};

/* Every public function returns through here. */
static int db_writer__conclude(struct db_writer *writer, int err)
{
	if (likely(!err))
		return 0;
	writer->failure = err;
	/* The encoder's message is ours to read once its thread has gone. */
	relay__free(writer->batches);
	writer->batches = NULL;
	if (writer->bulk)
		error__describe(&writer->cause, "%s", bulk__error(writer->bulk)->message);
	return error__set(writer->error, err, "%s: %s", writer->name,
			  error__message(&writer->cause, err));
}

static int db_writer__may_continue(const struct db_writer *writer)
{
	return writer->failure ?: (interrupted() ? -EINTR : 0);
}

static size_t row_size(enum table_id table)
{
	return schema__table(table)->arity * sizeof(int64_t);
}

static int encode_batches(void *bulk, const void *bytes, size_t size)
{
	int err = 0;

	for (size_t at = 0; at < size && !err;) {
		const struct batch *batch = (const void *)((const char *)bytes + at);

		err = bulk__append(bulk, batch->table, batch->rows, batch->count);
		at += sizeof(*batch) + batch->count * row_size(batch->table);
	}
	return err;
}

static int db_writer__pass_batches(struct db_writer *writer)
{
	size_t size = writer->batched;

	writer->batched = 0;
	return relay__pass(writer->batches, size);
}

static int db_writer__batch(struct db_writer *writer, enum table_id table, const int64_t *rows,
			    size_t count)
{
	size_t size = row_size(table);
	int err = 0;

	while (count && !err) {
		struct batch *batch =
			(void *)((char *)relay__buffer(writer->batches) + writer->batched);
		size_t room = RELAY_BUFFER_SIZE - writer->batched;
		size_t fitting = room > sizeof(*batch) ? (room - sizeof(*batch)) / size : 0;

		/* Only between groups, or the file would depend on the jobs. */
		if (fitting < count)
			fitting -= fitting % CELL_GROUP_ROWS;
		if (!fitting) {
			err = db_writer__pass_batches(writer);
			continue;
		}
		batch->table = table;
		batch->count = min(count, fitting);
		memcpy(batch->rows, rows, batch->count * size);
		writer->batched += sizeof(*batch) + batch->count * size;
		rows += batch->count * size / sizeof(*rows);
		count -= batch->count;
	}
	return err;
}

static int db_writer__check_id(struct db_writer *writer, enum table_id table, int64_t id)
{
	if (likely(id >= 0 && id < ROWID_LIMIT))
		return 0;
	return error__set(&writer->cause, -EINVAL,
			  "%s cannot have the id %" PRId64 ": an id is from 0 to 2^56 - 1",
			  schema__table(table)->name, id);
}

/* This saves a scan of the calls at the end. */
static int db_writer__note_comms(struct db_writer *writer, const struct call_row *calls,
				 size_t count)
{
	int err = 0;

	for (size_t i = 0; i < count && !err; i++)
		if (!i || calls[i].comm_id != calls[i - 1].comm_id)
			err = hash__put(&writer->comms_with_calls, calls[i].comm_id, 0, writer);
	return err;
}

static int db_writer__add_bulk_rows(struct db_writer *writer, enum table_id table,
				    const int64_t *rows, size_t count)
{
	size_t arity = schema__table(table)->arity;
	int err = 0;

	for (size_t i = 0; i < count && !err; i++)
		err = db_writer__check_id(writer, table, rows[i * arity]);
	if (!err && table == TABLE_CALLS)
		err = db_writer__note_comms(writer, (const struct call_row *)rows, count);
	if (err)
		return err;
	return writer->batches ? db_writer__batch(writer, table, rows, count) :
				 bulk__append(writer->bulk, table, rows, count);
}

int db_writer__append(struct db_writer *writer, enum table_id table, const int64_t *rows,
		      size_t count)
{
	int err = db_writer__may_continue(writer);

	assert(schema__table(table)->bulk);
	return db_writer__conclude(writer,
				   err ?: db_writer__add_bulk_rows(writer, table, rows, count));
}

static int db_writer__add_row(struct db_writer *writer, enum table_id id,
			      const struct value *values, size_t count)
{
	const struct table *table = schema__table(id);
	struct spool *spool = id == TABLE_TRACEPOINT_FIELDS ? &writer->fields : &writer->small_rows;
	size_t integer_columns = table->bulk ? table->arity : 1;
	int64_t integers[TABLE_MAX_ARITY] = {};
	struct value row[TABLE_MAX_ARITY];

	for (size_t i = 0; i < min(count, integer_columns); i++) {
		if (values[i].type != VALUE_INTEGER)
			return error__set(&writer->cause, -EINVAL, "%s.%s must be an integer",
					  table->name, table->columns[i].name);
		integers[i] = values[i].integer;
	}
	if (table->bulk)
		return db_writer__add_bulk_rows(writer, id, integers, 1);

	for (size_t i = 0; i < table->arity; i++)
		row[i] = i < count ? values[i] : value__integer(0);
	return db_writer__check_id(writer, id, integers[0]) ?: spool__add(spool, id, row);
}

int db_writer__insert(struct db_writer *writer, enum table_id table, const struct value *values,
		      size_t count)
{
	int err = db_writer__may_continue(writer);

	return db_writer__conclude(writer, err ?: db_writer__add_row(writer, table, values, count));
}

static int db_writer__add_unknown_rows(struct db_writer *writer)
{
	int err = 0;

	for (enum table_id id = 0; id < TABLE_COUNT && !err; id++) {
		const struct table *table = schema__table(id);

		if (table->unknown_row)
			err = db_writer__add_row(writer, id, table->unknown_row, table->arity);
	}
	return err;
}

static int db_writer__start(struct db_writer *writer, const struct db_options *options)
{
	struct sql *sql = &writer->sql;
	int err = db_file__open(&writer->file, options, &writer->cause);

	if (err)
		return err;
	writer->threaded = options->jobs > 1;
	writer->fields.folder = writer->small_rows.folder = writer->file.folder;
	*sql = (struct sql){
		.fd = writer->file.fd,
		.page_size = options->page_size ?: DEFAULT_PAGE_SIZE,
		.branch_columns = options->branch_columns,
		.error = &writer->cause,
	};
	err = sql__begin(sql) ?: sql__create_schema(sql);
	err = err ?: sql__commit(sql);
	err = err ?: page_file__open(&writer->pages, sql->fd, sql->page_size, options->jobs > 1);
	err = err ?: bulk__open(&writer->bulk, sql, &writer->pages, writer->file.folder);
	/* libsqlite3 must remember nothing of the pages that are about to change. */
	sql__close(sql);
	/* With two cores, passing rows between them costs more than it saves. */
	if (!err && options->jobs > 2) {
		writer->batches = relay__new(encode_batches, writer->bulk, true);
		err = writer->batches ? 0 : -ENOMEM;
	}
	return err ?: db_writer__add_unknown_rows(writer);
}

int db_writer__open(struct db_writer **opened, const struct db_options *options,
		    struct error *error)
{
	struct db_writer *writer = calloc(1, sizeof(*writer));
	int err;

	*opened = NULL;
	if (!writer)
		return -ENOMEM;
	writer->error = error;
	writer->file.fd = -1;
	writer->name = strdup(options->path);
	err = writer->name ? db_writer__conclude(writer, db_writer__start(writer, options)) :
			     -ENOMEM;
	if (err)
		db_writer__close(writer);
	else
		*opened = writer;
	return err;
}

static int encode_row(void *bulk, enum table_id table, const struct value *row)
{
	return bulk__insert(bulk, table, row);
}

static int db_writer__finish_pages(struct db_writer *writer)
{
	int err = 0;

	if (writer->batches)
		err = db_writer__pass_batches(writer) ?: relay__drain(writer->batches);
	err = err ?: spool__replay(&writer->fields, encode_row, writer->bulk);
	err = err ?: bulk__finish(writer->bulk, writer->threaded);
	return err ?: page_file__finish(&writer->pages);
}

static int insert_row(void *sql, enum table_id table, const struct value *row)
{
	return sql__insert(sql, table, row);
}

static int db_writer__insert_the_rest(struct db_writer *writer)
{
	struct sql *sql = &writer->sql;
	int err = sql__begin(sql);

	err = err ?: spool__replay(&writer->small_rows, insert_row, sql);
	err = err ?: spool__replay(bulk__stragglers(writer->bulk), insert_row, sql);
	hash__for_each(comm, &writer->comms_with_calls)
		err = err ?: sql__mark_comm(sql, comm->first);
	return err ?: sql__commit(sql);
}

int db_writer__finish(struct db_writer *writer)
{
	int err = db_writer__may_continue(writer);

	err = err ?: db_writer__finish_pages(writer);
	err = err ?: db_writer__insert_the_rest(writer);
	err = err ?: db_writer__may_continue(writer);
	err = err ?: db_file__publish(&writer->file, &writer->cause);
	if (err)
		return db_writer__conclude(writer, err);
	writer->failure = -EBADF;
	return 0;
}

void db_writer__close(struct db_writer *writer)
{
	if (!writer)
		return;
	relay__free(writer->batches);
	page_file__close(&writer->pages);
	bulk__close(writer->bulk);
	sql__close(&writer->sql);
	spool__free(&writer->fields);
	spool__free(&writer->small_rows);
	hash__free(&writer->comms_with_calls);
	db_file__close(&writer->file);
	free(writer->name);
	free(writer);
}
