// SPDX-License-Identifier: GPL-2.0-or-later
/* The writer's tables must equal those that plain INSERTs make of the same rows. */
#include <unistd.h>

#include "db.h"
#include "db/reorder.h"
#include "db/writer.h"

#define MAX_BATCH 1500
#define WRITERS 3 /* with 1, 2 and 3 jobs */

struct trial {
	uint64_t random;
	bool branch_columns;
	struct db_writer *writers[WRITERS];
	struct error error;
	sqlite3 *oracle;
	sqlite3_stmt *inserts[TABLE_COUNT];
	int64_t last_ids[TABLE_COUNT];
};

static const char *const paths[WRITERS] = { "1.db", "2.db", "3.db" };

static uint64_t below(struct trial *trial, uint64_t limit)
{
	return random_next(&trial->random) % limit;
}

static int open_writer(struct trial *trial, const char *path, unsigned int jobs,
		       unsigned int page_size, struct db_writer **writer)
{
	struct db_options options = { path, true, trial->branch_columns, 0600,
				      0,    jobs, .page_size = page_size };

	return db_writer__open(writer, &options, &trial->error);
}

/* The oracle starts as a database that was given no rows, and names its columns. */
static void open_oracle(struct trial *trial)
{
	struct db_writer *writer;

	CHECK(!open_writer(trial, "oracle.db", 1, 0, &writer) && !db_writer__finish(writer));
	db_writer__close(writer);
	trial->oracle = open_checked("oracle.db");
	execute(trial->oracle, "PRAGMA synchronous = OFF; PRAGMA cache_size = -65536; BEGIN");
	for (enum table_id id = 0; id < TABLE_COUNT; id++) {
		const struct table *table = schema__table(id);
		char *names = sqlite3_mprintf("id"), *values = sqlite3_mprintf("?1"), *sql;

		for (size_t i = 1; i < table->arity; i++) {
			if (!column__is_stored(&table->columns[i], trial->branch_columns))
				continue;
			names = sqlite3_mprintf("%z, \"%w\"", names, table->columns[i].name);
			values = sqlite3_mprintf("%z, ?%d", values, (int)i + 1);
		}
		sql = sqlite3_mprintf("INSERT INTO %s (%z) VALUES (%z)", table->name, names,
				      values);
		CHECK(!sqlite3_prepare_v2(trial->oracle, sql, -1, &trial->inserts[id], NULL));
		sqlite3_free(sql);
	}
}

static void start(struct trial *trial, uint64_t seed, unsigned int page_size)
{
	*trial = (struct trial){ .random = seed, .branch_columns = seed % 2 };
	open_oracle(trial);
	for (unsigned int i = 0; i < WRITERS; i++)
		CHECK(!open_writer(trial, paths[i], i + 1, page_size, &trial->writers[i]));
}

static void insert_plainly(struct trial *trial, enum table_id table, const struct value *row)
{
	sqlite3_stmt *insert = trial->inserts[table];

	for (int i = 1; i <= sqlite3_bind_parameter_count(insert); i++, row++) {
		if (row->type == VALUE_INTEGER)
			sqlite3_bind_int64(insert, i, row->integer);
		else if (row->type == VALUE_REAL)
			sqlite3_bind_double(insert, i, row->real);
		else if (row->type == VALUE_TEXT)
			sqlite3_bind_text(insert, i, row->text, -1, NULL);
		else if (row->type == VALUE_BLOB)
			sqlite3_bind_blob(insert, i, row->blob.bytes, row->blob.size, NULL);
		else
			sqlite3_bind_null(insert, i);
	}
	CHECK(sqlite3_step(insert) == SQLITE_DONE && !sqlite3_reset(insert));
}

static void append(struct trial *trial, enum table_id table, const int64_t *rows, size_t count)
{
	size_t arity = schema__table(table)->arity;
	struct value row[TABLE_MAX_ARITY] = {};

	for (size_t i = 0; i < count * arity; i++) {
		row[i % arity] = value__integer(rows[i]);
		if (i % arity == arity - 1)
			insert_plainly(trial, table, row);
	}
	for (size_t i = 0; i < WRITERS; i++)
		CHECK(!db_writer__append(trial->writers[i], table, rows, count));
}

/* Mostly the next, but sometimes after a gap of any size. */
static int64_t next_id(struct trial *trial, enum table_id table)
{
	return trial->last_ids[table] += below(trial, 200) ? 1 : 1LL << below(trial, 46);
}

static void append_random_rows(struct trial *trial, enum table_id table)
{
	static int64_t rows[MAX_BATCH * TABLE_MAX_ARITY];
	size_t arity = schema__table(table)->arity, count = below(trial, MAX_BATCH);

	for (size_t i = 0; i < count * arity; i++)
		rows[i] = i % arity ? random_integer(&trial->random) : next_id(trial, table);
	for (size_t swaps = count ? below(trial, 4) : 0; swaps--;) {
		int64_t *a = &rows[below(trial, count) * arity];
		int64_t *b = &rows[below(trial, count) * arity], id = *a;

		*a = *b;
		*b = id;
	}
	append(trial, table, rows, count);
}

static struct value random_value(struct trial *trial)
{
	static const char text[300000] = { [0 ... 299998] = '\'' };
	size_t size = below(trial, below(trial, 300) ? 300 : sizeof(text));

	switch (below(trial, 6)) {
	case 0:
		return value__text(NULL);
	case 1:
		return value__text(text + sizeof(text) - 1 - size);
	case 2:
		return (struct value){ VALUE_BLOB, .blob = { text, size } };
	case 3:
		return (struct value){ VALUE_REAL, .real = (double)size / 8 };
	default:
		return value__integer(random_integer(&trial->random));
	}
}

/* Mostly of its column's type. */
static struct value random_field(struct trial *trial, const struct table *table, size_t column)
{
	enum value_type type = column < table->arity ? table->columns[column].type : VALUE_NULL;
	bool any_type = type == VALUE_NULL || (!table->bulk && !below(trial, 10));
	struct value value;

	do
		value = random_value(trial);
	while (!any_type && value.type != type);
	return value;
}

/* With too few values, or too many. */
static void insert_random_row(struct trial *trial, enum table_id table)
{
	size_t count = 1 + below(trial, schema__table(table)->arity + 2);
	struct value row[TABLE_MAX_ARITY + 2], padded[TABLE_MAX_ARITY + 2];

	for (size_t i = 0; i < ARRAY_SIZE(row); i++) {
		row[i] = random_field(trial, schema__table(table), i);
		padded[i] = i < count ? row[i] : value__integer(0);
	}
	row[0] = padded[0] = value__integer(next_id(trial, table));
	insert_plainly(trial, table, padded);
	for (size_t i = 0; i < WRITERS; i++)
		CHECK(!db_writer__insert(trial->writers[i], table, row, count));
}

static void compare_table(sqlite3 *db, sqlite3 *oracle, const char *name)
{
	char *sql = sqlite3_mprintf("SELECT * FROM %s ORDER BY id", name);
	sqlite3_stmt *ours, *theirs;
	int step;

	CHECK(!sqlite3_prepare_v2(db, sql, -1, &ours, NULL));
	CHECK(!sqlite3_prepare_v2(oracle, sql, -1, &theirs, NULL));
	while ((step = sqlite3_step(theirs)) == SQLITE_ROW) {
		CHECK(sqlite3_step(ours) == SQLITE_ROW);
		for (int i = 0; i < sqlite3_column_count(theirs); i++) {
			int type = sqlite3_column_type(theirs, i), size;

			CHECK(sqlite3_column_type(ours, i) == type);
			CHECK(sqlite3_column_int64(ours, i) == sqlite3_column_int64(theirs, i));
			size = type == SQLITE_INTEGER ? 0 : sqlite3_column_bytes(theirs, i);
			CHECK(type == SQLITE_INTEGER || sqlite3_column_bytes(ours, i) == size);
			CHECK(!size || !memcmp(sqlite3_column_blob(ours, i),
					       sqlite3_column_blob(theirs, i), size));
		}
	}
	CHECK(step == SQLITE_DONE && sqlite3_step(ours) == SQLITE_DONE);
	sqlite3_finalize(ours);
	sqlite3_finalize(theirs);
	sqlite3_free(sql);
}

static void finish_and_compare(struct trial *trial)
{
	sqlite3 *db;

	for (size_t i = 0; i < WRITERS; i++) {
		CHECK(!db_writer__finish(trial->writers[i]));
		db_writer__close(trial->writers[i]);
	}
	CHECK(!system("cmp 1.db 2.db && cmp 1.db 3.db"));

	execute(trial->oracle,
		"UPDATE comms SET has_calls = 1 WHERE id IN (SELECT comm_id FROM calls); COMMIT");
	db = open_checked(paths[0]);
	for (enum table_id id = 0; id < TABLE_COUNT; id++) {
		compare_table(db, trial->oracle, schema__table(id)->name);
		sqlite3_finalize(trial->inserts[id]);
	}
	sqlite3_close(db);
	sqlite3_close(trial->oracle);
}

static void test_random_rows(uint64_t seed, unsigned int page_size)
{
	struct trial trial;

	start(&trial, seed, page_size);
	for (size_t steps = below(&trial, 5000); steps--;) {
		enum table_id table = below(&trial, 2) ? below(&trial, TABLE_COUNT) :
							 TABLE_TRACEPOINT_FIELDS;

		if (schema__table(table)->bulk && !below(&trial, 20))
			append_random_rows(&trial, table);
		else
			insert_random_row(&trial, table);
	}
	finish_and_compare(&trial);
}

static void return_from(struct trial *trial, int64_t id, int64_t parent_id)
{
	struct call_row call = { id, .parent_id = parent_id };

	call.parent_call_path_id = below(trial, 5000);
	append(trial, TABLE_CALLS, &call.id, 1);
}

/* Calls of every lifetime, and enough of them to spill the indexes; then a deep recursion. */
static void test_calls_in_order_of_return(void)
{
	static int64_t stack[2 * WINDOW_ROWS];
	size_t depth = 0;
	struct trial trial;

	start(&trial, 1, 0);
	for (int64_t id = 1; id < 9 * WINDOW_ROWS; id++) {
		stack[++depth] = id;
		for (; depth > 1 && id < 15 * WINDOW_ROWS / 2 && below(&trial, 2); depth--)
			return_from(&trial, stack[depth], stack[depth - 1]);
	}
	for (; depth; depth--)
		return_from(&trial, stack[depth], stack[depth - 1]);
	finish_and_compare(&trial);
}

int main(void)
{
	static const unsigned int page_sizes[] = { 512, 4096, 65536 };

	for (uint64_t seed = 0; seed < 12; seed++)
		test_random_rows(seed, page_sizes[seed % ARRAY_SIZE(page_sizes)]);
	test_calls_in_order_of_return();
	return 0;
}
