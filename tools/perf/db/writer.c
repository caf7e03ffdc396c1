// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A database is written in three phases.
 *
 * 1. libsqlite3 creates the schema. Every table and index is an empty root page.
 * 2. Rows come. Those of the large tables become pages at the end of the file, and
 *    their root pages are replaced last. The other rows wait in a spool.
 * 3. libsqlite3 opens the file again, and inserts the spooled rows, and the
 *    leftovers of the large tables (see bulk.h).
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
#include "base/output_file.h"
#include "base/work_queue.h"
#include "db/bulk.h"
#include "db/cell_group.h"
#include "db/journals.h"

/* Large pages are quicker to fill. A compact database has few rows, and is meant to be small. */
#define PLAIN_PAGE_SIZE 16384
#define COMPACT_PAGE_SIZE 4096

/* A buffer for the encoding thread holds a series of these. */
struct batch {
	uint32_t table, count; /* an enum table_id, and the number of rows */
	int64_t rows[];
};

struct db_writer {
	char *name; /* as the caller gave it */
	struct error *error; /* the caller's */
	struct error cause; /* the message, without the file's name */
	int err; /* the first failure, or -EBADF once finished; after either nothing is done */

	struct output_file file;
	struct sql sql;
	struct page_file pages;
	struct bulk *bulk;
	struct relay *batches; /* NULL if the caller's thread encodes */
	size_t batched; /* bytes in the buffer of @batches */
	bool threaded; /* the options allow more than one thread */
	struct work_queue *finisher; /* NULL until the bulk tables end */
	struct job finish_job; /* builds their indexes; meanwhile @bulk and @pages are its own */
	int finish_err;
	struct spool large_rows; /* of large tables that are not bulk; encoded last in phase 2 */
	struct spool small_rows; /* inserted in phase 3 */
	struct spool blobs; /* likewise; kept apart since when they come depends on the jobs */
	struct hash referenced; /* the rows whose referenced flag is 1, by id and table */
};

int db_writer__check(struct db_writer *writer, int err)
{
	if (likely(!err))
		return 0;
	writer->err = err;
	/* Stop the encoding threads before reading their message. */
	work_queue__delete(writer->finisher);
	writer->finisher = NULL;
	relay__free(writer->batches);
	writer->batches = NULL;
	if (writer->bulk)
		error__describe(&writer->cause, "%s", bulk__error(writer->bulk)->message);
	return error__set(writer->error, err, "%s: %s", writer->name,
			  error__message(&writer->cause, err));
}

static int db_writer__may_continue(const struct db_writer *writer)
{
	if (writer->err)
		return writer->err;
	return interrupted() ? -EINTR : 0;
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

		/* Split only between groups of cells, or the file would depend on the jobs. */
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

/* Remembers the rows that these refer to, which saves a scan of @referrer at the end. */
int db_writer__note_references(struct db_writer *writer, enum table_id referrer,
			       const int64_t *rows, size_t count)
{
	size_t arity = schema__table(referrer)->arity;

	for (enum table_id table = 0; table < TABLE_COUNT; table++) {
		const struct referenced_flag *flag = schema__table(table)->flag;

		if (!flag || flag->referrer != referrer)
			continue;
		for (size_t i = 0; i < count; i++) {
			int64_t id = rows[i * arity + flag->column];

			if (i && id == rows[(i - 1) * arity + flag->column])
				continue;
			if (hash__put(&writer->referenced, id, table, writer))
				return -ENOMEM;
		}
	}
	return 0;
}

static int db_writer__add_bulk_rows(struct db_writer *writer, enum table_id table,
				    const int64_t *rows, size_t count)
{
	size_t arity = schema__table(table)->arity;
	int err = 0;

	if (writer->finisher)
		return error__set(&writer->cause, -EINVAL,
				  "%s cannot take rows after the end of the batches",
				  schema__table(table)->name);
	for (size_t i = 0; i < count && !err; i++)
		err = db_writer__check_id(writer, table, rows[i * arity]);
	if (!err)
		err = db_writer__note_references(writer, table, rows, count);
	if (err)
		return err;
	return writer->batches ? db_writer__batch(writer, table, rows, count) :
				 bulk__append(writer->bulk, table, rows, count);
}

int db_writer__append(struct db_writer *writer, enum table_id table, const int64_t *rows,
		      size_t count)
{
	int err = db_writer__may_continue(writer);

	assert(schema__table(table)->bulk && !sql__is_virtual(&writer->sql, table));
	if (!err)
		err = db_writer__add_bulk_rows(writer, table, rows, count);
	return db_writer__check(writer, err);
}

static struct spool *db_writer__spool_for(struct db_writer *writer, enum table_id table)
{
	if (table == TABLE_COMPACT_BLOBS)
		return &writer->blobs;
	return schema__table(table)->large ? &writer->large_rows : &writer->small_rows;
}

static int db_writer__add_row(struct db_writer *writer, enum table_id id,
			      const struct value *values, size_t count)
{
	const struct table *table = schema__table(id);
	struct spool *spool = db_writer__spool_for(writer, id);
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

	if (!err)
		err = db_writer__add_row(writer, table, values, count);
	return db_writer__check(writer, err);
}

static int db_writer__add_unknown_rows(struct db_writer *writer)
{
	int err = 0;

	for (enum table_id id = 0; id < TABLE_COUNT && !err; id++) {
		const struct table *table = schema__table(id);

		if (table->unknown_row && !sql__is_virtual(&writer->sql, id))
			err = db_writer__add_row(writer, id, table->unknown_row, table->arity);
	}
	return err;
}

/* Phase 1. It leaves @writer->bulk ready for rows. */
static int db_writer__create_schema(struct db_writer *writer)
{
	struct sql *sql = &writer->sql;
	int err = sql__begin(sql) ?: sql__create_schema(sql);

	if (err)
		return err;
	err = sql__commit(sql);
	if (err)
		return err;
	err = page_file__open(&writer->pages, sql->fd, sql->page_size, writer->threaded);
	if (err)
		return err;
	err = bulk__open(&writer->bulk, sql, &writer->pages, writer->file.folder);
	/* libsqlite3 must not cache the pages that are about to change. */
	sql__close(sql);
	return err;
}

static int db_writer__start(struct db_writer *writer, const struct db_options *options)
{
	struct output_file_options file = { options->path, options->replace, options->mode,
					    options->group };
	uint32_t usual_page_size = options->compact ? COMPACT_PAGE_SIZE : PLAIN_PAGE_SIZE;
	int err = output_file__open(&writer->file, &file, &writer->cause);

	if (err)
		return err;
	writer->threaded = options->jobs > 1;
	writer->large_rows.folder = writer->small_rows.folder = writer->file.folder;
	writer->blobs.folder = writer->file.folder;
	writer->sql = (struct sql){
		.fd = writer->file.fd,
		.page_size = options->page_size ?: usual_page_size,
		.branch_columns = options->branch_columns,
		.compact = options->compact,
		.error = &writer->cause,
	};
	err = db_writer__create_schema(writer);
	if (err)
		return err;
	/* With two cores, passing rows between them costs more than it saves. */
	if (options->jobs > 2 && !options->compact) {
		writer->batches = relay__new(encode_batches, writer->bulk, true);
		if (!writer->batches)
			return -ENOMEM;
	}
	return db_writer__add_unknown_rows(writer);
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
	err = writer->name ? db_writer__check(writer, db_writer__start(writer, options)) : -ENOMEM;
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

/* The end of phase 2. */
static void finish_bulk_tables(void *context, struct job *job, size_t worker)
{
	struct db_writer *writer = context;

	(void)job;
	(void)worker;
	writer->finish_err = bulk__finish(writer->bulk, true, writer->threaded);
}

static int db_writer__start_finisher(struct db_writer *writer, bool threaded)
{
	struct work_queue_options options = { .work = finish_bulk_tables,
					      .context = writer,
					      .workers = threaded };

	if (writer->batches) {
		int err = db_writer__pass_batches(writer) ?: relay__drain(writer->batches);

		if (err)
			return err;
	}
	writer->finisher = work_queue__new(&options);
	if (!writer->finisher)
		return -ENOMEM;
	work_queue__submit(writer->finisher, &writer->finish_job);
	return 0;
}

int db_writer__end_bulk_tables(struct db_writer *writer)
{
	int err = db_writer__may_continue(writer);

	if (!err && !writer->finisher)
		err = db_writer__start_finisher(writer, writer->threaded);
	return db_writer__check(writer, err);
}

static int db_writer__finish_pages(struct db_writer *writer)
{
	int err = writer->finisher ? 0 : db_writer__start_finisher(writer, false);

	if (err)
		return err;
	work_queue__finish(writer->finisher, &writer->finish_job);
	err = writer->finish_err ?: spool__replay(&writer->large_rows, encode_row, writer->bulk);
	if (err)
		return err;
	return bulk__finish(writer->bulk, false, writer->threaded) ?:
		       page_file__finish(&writer->pages);
}

static int insert_row(void *sql, enum table_id table, const struct value *row)
{
	return sql__insert(sql, table, row);
}

/* Phase 3. */
static int db_writer__insert_the_rest(struct db_writer *writer)
{
	struct sql *sql = &writer->sql;
	int err = sql__begin(sql) ?: spool__replay(&writer->small_rows, insert_row, sql);

	if (err)
		return err;
	err = spool__replay(bulk__leftovers(writer->bulk), insert_row, sql);
	if (err)
		return err;
	err = spool__replay(&writer->blobs, insert_row, sql);
	if (err)
		return err;
	hash__for_each(row, &writer->referenced) {
		err = sql__set_flag(sql, row->second, row->first);
		if (err)
			return err;
	}
	return sql__commit(sql);
}

static int db_writer__publish(struct db_writer *writer)
{
	struct output_file *file = &writer->file;
	int err = db_writer__may_continue(writer) ?: output_file__check_name(file, &writer->cause);

	if (err)
		return err;
	err = journals__remove(file->path, &writer->cause);
	if (err)
		return err;
	return output_file__publish(file, &writer->cause);
}

int db_writer__finish(struct db_writer *writer)
{
	int err = db_writer__may_continue(writer) ?: db_writer__finish_pages(writer);

	if (!err)
		err = db_writer__insert_the_rest(writer) ?: db_writer__publish(writer);
	if (err)
		return db_writer__check(writer, err);
	writer->err = -EBADF;
	return 0;
}

uint64_t db_writer__size(const struct db_writer *writer)
{
	return page_file__size(&writer->pages);
}

bool db_writer__is_compact(const struct db_writer *writer)
{
	return writer->sql.compact;
}

const char *db_writer__folder(const struct db_writer *writer)
{
	return writer->file.folder;
}

void db_writer__close(struct db_writer *writer)
{
	if (!writer)
		return;
	work_queue__delete(writer->finisher);
	relay__free(writer->batches);
	page_file__close(&writer->pages);
	bulk__close(writer->bulk);
	sql__close(&writer->sql);
	spool__free(&writer->large_rows);
	spool__free(&writer->small_rows);
	spool__free(&writer->blobs);
	hash__free(&writer->referenced);
	output_file__close(&writer->file);
	free(writer->name);
	free(writer);
}
