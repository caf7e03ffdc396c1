// SPDX-License-Identifier: GPL-2.0-or-later
#include "db/bulk.h"

#include "base/work_queue.h"
#include "db/btree.h"
#include "db/cell_group.h"
#include "db/reorder.h"
#include "db/sorter.h"

/* 16 MiB for each index, and up to 24 MiB more while one is sorted. */
#define SORT_BATCH_LENGTH (1 << 20)

_Static_assert(TABLE_MAX_ARITY < CELL_HEADER_ROOM && CELL_HEADER_ROOM + TABLE_MAX_ARITY * 8 <= 256,
	       "a field's offset is one byte");

struct bulk_index {
	size_t column; /* the key's position among the row's values */
	struct job sort_job; /* sorts the last batch while other indexes are written */
	struct sorter sorter;
	struct btree tree;
};

struct bulk_table {
	enum table_id id;
	size_t arity;
	uint8_t picks[TABLE_MAX_ARITY]; /* the positions of the stored values, except the id */
	size_t pick_count;
	struct reorder *window; /* NULL where rows come in order */
	struct btree tree;
	VECTOR(struct bulk_index) indexes;
	struct spool *leftovers; /* shared by all the tables */
};

struct bulk {
	struct bulk_table tables[TABLE_COUNT]; /* all zeros for the small and the virtual ones */
	struct spool leftovers;
	struct error error;
};

static int bulk_table__leave_over(struct bulk_table *table, const int64_t *row)
{
	struct value values[TABLE_MAX_ARITY];

	if (row[0] == table->tree.last_rowid)
		return -EEXIST;
	for (size_t i = 0; i < table->arity; i++)
		values[i] = value__integer(row[i]);
	return spool__add(table->leftovers, table->id, values);
}

static int bulk_table__index(struct bulk_table *table, const int64_t *rows, size_t count)
{
	int err = 0;

	vector__for_each(index, &table->indexes)
		for (size_t i = 0; i < count && likely(!err); i++)
			err = sorter__add(&index->sorter, rows[i * table->arity + index->column],
					  rows[i * table->arity]);
	return err;
}

/* Row ids ascend and have the same varint length, so one cell layout fits them all. */
static int bulk_table__write_group(struct bulk_table *table, const int64_t *rows, size_t count)
{
	struct btree *tree = &table->tree;
	struct cell_layout layout;
	int err = bulk_table__index(table, rows, count);
	size_t size;

	cell_layout__fit(&layout, rows, count, table->arity, table->picks, table->pick_count);
	size = cell_layout__size(&layout, rows[0]);
	while (count && !err) {
		size_t room = btree__room(tree, size), taken = room ? min(room, count) : 1;

		/* A cell that does not fit is still encoded here; it starts the next page. */
		cell__put_rows(btree__next_cell(tree), rows, taken, table->arity, &layout);
		if (room)
			btree__add_many(tree, size, taken, rows[(taken - 1) * table->arity]);
		else
			err = btree__add(tree, size, rows[0]);
		rows += taken * table->arity;
		count -= taken;
	}
	return err;
}

/* How many of the first rows can share a cell layout. */
static size_t group_size(const int64_t *rows, size_t count, size_t arity)
{
	int64_t longer_id = 0x80; /* the lowest id that needs a longer varint than the first */
	size_t size = 1;

	while (longer_id <= rows[0])
		longer_id <<= 7;
	while (size < count && rows[size * arity] > rows[(size - 1) * arity] &&
	       rows[size * arity] < longer_id)
		size++;
	return size;
}

static int bulk_table__write(void *context, const int64_t *rows, size_t count)
{
	struct bulk_table *table = context;
	int err = 0;

	for (size_t done = 0, size; done < count && !err;
	     done += size, rows += size * table->arity) {
		size = 1;
		if (unlikely(rows[0] <= table->tree.last_rowid)) {
			err = bulk_table__leave_over(table, rows);
			continue;
		}
		size = group_size(rows, min(count - done, CELL_GROUP_ROWS - done % CELL_GROUP_ROWS),
				  table->arity);
		err = bulk_table__write_group(table, rows, size);
	}
	return err;
}

static int bulk_table__write_range(void *context, const int64_t *rows, size_t count, bool new_range)
{
	struct bulk_table *table = context;
	int err = new_range ? btree__start_range(&table->tree) : 0;

	if (err)
		return err;
	return bulk_table__write(table, rows, count);
}

static int open_tree(struct btree *tree, struct sql *sql, struct page_file *file, const char *name,
		     bool is_index, const char *folder)
{
	uint32_t root;

	return sql__root_page(sql, name, &root) ?: btree__open(tree, file, root, is_index, folder);
}

static int bulk__open_table(struct bulk *bulk, enum table_id id, struct sql *sql,
			    struct page_file *file)
{
	const struct table *schema = schema__table(id);
	struct bulk_table *table = &bulk->tables[id];

	table->id = id;
	table->arity = schema->arity;
	table->leftovers = &bulk->leftovers;
	for (size_t i = 1; i < schema->arity; i++)
		if (column__is_stored(&schema->columns[i], sql->branch_columns))
			table->picks[table->pick_count++] = i;
	if (schema->unordered) {
		table->window = reorder__new(table->arity, bulk->leftovers.folder,
					     bulk_table__write_range, table);
		if (!table->window)
			return -ENOMEM;
	}
	return open_tree(&table->tree, sql, file, schema->name, false, bulk->leftovers.folder);
}

static int bulk__open_index(struct bulk *bulk, const struct table_index *schema, struct sql *sql,
			    struct page_file *file)
{
	struct bulk_table *table = &bulk->tables[schema->table];
	struct bulk_index index = {
		.column = schema->column,
		.sorter = { .folder = bulk->leftovers.folder, .batch_length = SORT_BATCH_LENGTH },
	};

	if (vector__push(&table->indexes, index))
		return -ENOMEM;
	return open_tree(&vector__last(&table->indexes)->tree, sql, file, schema->name, true,
			 bulk->leftovers.folder);
}

int bulk__open(struct bulk **opened, struct sql *sql, struct page_file *file, const char *folder)
{
	struct bulk *bulk = calloc(1, sizeof(*bulk));
	const struct table_index *index;
	int err = 0;

	if (!bulk)
		return -ENOMEM;
	bulk->leftovers.folder = folder;
	for (enum table_id id = 0; id < TABLE_COUNT && !err; id++)
		if (schema__table(id)->large && !sql__is_virtual(sql, id))
			err = bulk__open_table(bulk, id, sql, file);
	for (size_t i = 0; (index = schema__index(i)) && !err; i++)
		if (bulk->tables[index->table].arity)
			err = bulk__open_index(bulk, index, sql, file);
	if (err)
		bulk__close(bulk);
	else
		*opened = bulk;
	return err;
}

int bulk__append(struct bulk *bulk, enum table_id id, const int64_t *rows, size_t count)
{
	struct bulk_table *table = &bulk->tables[id];

	if (!table->window) {
		int err = bulk_table__write(table, rows, count);

		return err == -EEXIST ? sql__duplicate(&bulk->error, id, table->tree.last_rowid) :
					err;
	}
	for (const int64_t *row = rows; count--; row += table->arity) {
		int err = reorder__add(table->window, row);

		if (unlikely(err))
			return err == -EEXIST ? sql__duplicate(&bulk->error, id, row[0]) : err;
	}
	return 0;
}

/* SQLite would convert a value of another type than its column's, and we sort only integers. */
static bool bulk_table__can_encode(const struct bulk_table *table, const struct value *row)
{
	const struct table_column *columns = schema__table(table->id)->columns;

	for (size_t i = 0; i < table->arity; i++)
		if (columns[i].type != VALUE_NULL && row[i].type != VALUE_NULL &&
		    columns[i].type != row[i].type)
			return false;
	vector__for_each(index, &table->indexes)
		if (row[index->column].type != VALUE_INTEGER)
			return false;
	return true;
}

int bulk__insert(struct bulk *bulk, enum table_id id, const struct value *row)
{
	struct bulk_table *table = &bulk->tables[id];
	int64_t rowid = row[0].integer;
	size_t size = 0;

	if (rowid > table->tree.last_rowid && bulk_table__can_encode(table, row))
		size = cell__put_values(btree__next_cell(&table->tree), row, table->arity);
	if (!size)
		return spool__add(&bulk->leftovers, id, row);
	vector__for_each(index, &table->indexes) {
		int err = sorter__add(&index->sorter, row[index->column].integer, rowid);

		if (err)
			return err;
	}
	return btree__add(&table->tree, size, rowid);
}

static int bulk_index__write(void *context, const struct index_entry *entries, size_t count)
{
	struct btree *tree = context;
	int err = 0;

	for (size_t i = 0; i < count && !err; i++) {
		size_t size = cell__put_index_entry(btree__next_cell(tree), entries[i].key,
						    entries[i].rowid);

		err = btree__add(tree, size, entries[i].rowid);
	}
	return err;
}

/* A failure is ignored here: sorter__finish() sorts whatever is not yet sorted. */
static void sort_last_batch(void *context, struct job *job, size_t worker)
{
	(void)context;
	(void)worker;
	sorter__sort_batch(&container_of(job, struct bulk_index, sort_job)->sorter);
}

static int bulk_index__finish(struct bulk_index *index)
{
	int err = sorter__finish(&index->sorter, bulk_index__write, &index->tree);

	sorter__free(&index->sorter);
	if (err)
		return err;
	return btree__finish(&index->tree);
}

static int bulk__finish_table(struct bulk *bulk, struct bulk_table *table,
			      struct work_queue *sorting)
{
	int err = table->window ? reorder__flush(table->window) : 0;

	if (err == -EEXIST)
		return sql__duplicate(&bulk->error, table->id, reorder__duplicate(table->window));
	if (err)
		return err;
	for (size_t i = 1; i < table->indexes.count; i++)
		work_queue__submit(sorting, &table->indexes.items[i].sort_job);
	err = btree__finish(&table->tree);
	if (err)
		return err;
	vector__for_each(index, &table->indexes) {
		work_queue__finish(sorting, &index->sort_job);
		err = bulk_index__finish(index);
		if (err)
			return err;
	}
	return 0;
}

int bulk__finish(struct bulk *bulk, bool is_bulk, bool threaded)
{
	struct work_queue_options options = { .work = sort_last_batch, .workers = threaded };
	struct work_queue *sorting = work_queue__new(&options);
	int err = sorting ? 0 : -ENOMEM;

	for (enum table_id id = 0; id < TABLE_COUNT && !err; id++)
		if (bulk->tables[id].arity && schema__table(id)->bulk == is_bulk)
			err = bulk__finish_table(bulk, &bulk->tables[id], sorting);
	work_queue__delete(sorting);
	return err;
}

struct spool *bulk__leftovers(struct bulk *bulk)
{
	return &bulk->leftovers;
}

const struct error *bulk__error(const struct bulk *bulk)
{
	return &bulk->error;
}

void bulk__close(struct bulk *bulk)
{
	if (!bulk)
		return;
	for (struct bulk_table *table = bulk->tables; table < bulk->tables + TABLE_COUNT; table++) {
		vector__for_each(index, &table->indexes) {
			sorter__free(&index->sorter);
			btree__close(&index->tree);
		}
		vector__free(&table->indexes);
		btree__close(&table->tree);
		reorder__free(table->window);
	}
	spool__free(&bulk->leftovers);
	free(bulk);
}
