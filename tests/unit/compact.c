// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Random rows go into a plain database and a compact one, and random queries must
 * give the same answers from both. SQLite's own tables are the oracle.
 */
#include "base/hash.h"
#include "compact/read/virtual_table.h"
#include "compact/write/writer.h"
#include "db.h"

#define MAX_DEPTH 50000
#define THREADS 3
#define QUERIES 60

/* One plain database, and a compact one for each of two numbers of jobs. */
struct trial {
	uint64_t seed;
	struct error error;
	struct db_writer *plain, *dbs[2];
	struct compact_writer *writers[2];
	sqlite3 *db;
};

static uint64_t below(struct trial *trial, uint64_t limit)
{
	return random_next(&trial->seed) % limit;
}

static const char *const compact_paths[] = { "one.db", "four.db" };

static void open_writers(struct trial *trial)
{
	struct db_options options = { "plain.db", .replace = true, .mode = 0600, .jobs = 1 };

	CHECK(!db_writer__open(&trial->plain, &options, &trial->error));
	for (size_t i = 0; i < 2; i++) {
		options.path = compact_paths[i];
		options.compact = true;
		CHECK(!db_writer__open(&trial->dbs[i], &options, &trial->error));
		CHECK(!compact_writer__open(&trial->writers[i], trial->dbs[i], i ? 4 : 1));
	}
}

static void add_sample(struct trial *trial, const struct sample_row *row)
{
	CHECK(!db_writer__append(trial->plain, TABLE_SAMPLES, &row->id, 1));
	for (size_t i = 0; i < 2; i++)
		CHECK(!compact_writer__add_samples(trial->writers[i], row, 1));
}

static void add_call(struct trial *trial, const struct call_row *row)
{
	CHECK(!db_writer__append(trial->plain, TABLE_CALLS, &row->id, 1));
	for (size_t i = 0; i < 2; i++)
		CHECK(!compact_writer__add_calls(trial->writers[i], row, 1));
}

static bool have_same_bytes(const char *first_path, const char *second_path)
{
	FILE *first = fopen(first_path, "rb"), *second = fopen(second_path, "rb");
	int a, b;

	CHECK(first && second);
	do {
		a = getc_unlocked(first);
		b = getc_unlocked(second);
	} while (a == b && a != EOF);
	fclose(first);
	fclose(second);
	return a == b;
}

static void finish_writers(struct trial *trial)
{
	CHECK(!db_writer__finish(trial->plain));
	db_writer__close(trial->plain);
	for (size_t i = 0; i < 2; i++) {
		CHECK(!compact_writer__finish(trial->writers[i]));
		CHECK(!db_writer__finish(trial->dbs[i]));
		compact_writer__close(trial->writers[i]);
		db_writer__close(trial->dbs[i]);
	}
	CHECK(have_same_bytes(compact_paths[0], compact_paths[1]));
	trial->db = open_checked(compact_paths[0]);
	CHECK(!virtual_table__register(trial->db));
	execute(trial->db, "ATTACH 'plain.db' AS plain");
}

/* Values of every width, which no prediction fits, and ids with gaps. */
static void add_noise(struct trial *trial, size_t count)
{
	int64_t values[TABLE_MAX_ARITY], id = 0;

	for (size_t i = 0; i < count; i++) {
		id += 1 + (below(trial, 3) ? 0 : (int64_t)below(trial, 1 << below(trial, 20)));
		for (size_t column = 0; column < TABLE_MAX_ARITY; column++)
			values[column] = random_integer(&trial->seed);
		values[0] = id;
		add_sample(trial, (const struct sample_row *)values);
		/* Distinct, and out of order. */
		values[0] = (id ^ 1023) + 1;
		values[CALL_COLUMN(comm_id)] = (int64_t)below(trial, 4);
		add_call(trial, (const struct call_row *)values);
	}
}

struct fake_thread {
	struct call_row stack[MAX_DEPTH];
	size_t depth;
	int64_t branches, insns;
};

static void end_call(struct trial *trial, struct fake_thread *thread, const struct sample_row *now)
{
	struct call_row *call = &thread->stack[--thread->depth];

	call->return_id = now->id;
	call->return_time = now->time;
	call->branch_count += thread->branches;
	call->insn_count += thread->insns;
	add_call(trial, call);
}

static void begin_call(struct fake_thread *thread, const struct sample_row *now, int64_t id)
{
	const struct call_row *parent = thread->depth ? &thread->stack[thread->depth - 1] : NULL;

	thread->stack[thread->depth++] = (struct call_row){
		.id = id,
		.thread_id = now->thread_id,
		.comm_id = now->thread_id,
		.call_path_id = now->call_path_id,
		.call_time = now->time,
		.call_id = now->id,
		.branch_count = -thread->branches,
		.insn_count = -thread->insns,
		.parent_id = parent ? parent->id : 0,
		.parent_call_path_id = parent ? parent->call_path_id : 1,
	};
}

/* Threads that take turns, with a recursion so deep that its calls outlast their stripes. */
static void add_program(struct trial *trial, int64_t count)
{
	struct fake_thread *threads = calloc(THREADS, sizeof(*threads));
	struct sample_row row = { .evsel_id = 1, .thread_id = 1, .period = 1 };
	int64_t call_id = 0;

	CHECK(threads);
	for (row.id = 1; row.id <= count; row.id++) {
		bool descends = row.id > count / 4 && row.id < count / 2;
		struct fake_thread *thread;

		if (!descends && !below(trial, 500))
			row.thread_id = 1 + (int64_t)below(trial, THREADS);
		thread = &threads[row.thread_id - 1];
		row.ip = row.to_ip + 2;
		row.symbol_id = row.to_symbol_id;
		row.to_symbol_id = row.id / 50000 * 8 + (int64_t)below(trial, 10);
		row.to_ip = 0x1000 + 64 * row.to_symbol_id;
		row.call_path_id = row.symbol_id * 4 + (int64_t)thread->depth % 4;
		row.time += below(trial, 50) ? 0 : (int64_t)below(trial, 900);
		row.cyc_count = below(trial, 99) ? 0 : (int64_t)below(trial, 99);
		row.insn_count = 1 + row.symbol_id % 7;
		thread->branches++;
		thread->insns += row.insn_count;
		add_sample(trial, &row);
		if (thread->depth < MAX_DEPTH && below(trial, 10) < (descends ? 7 : 2))
			begin_call(thread, &row, ++call_id);
		else if (thread->depth && !below(trial, 3))
			end_call(trial, thread, &row);
	}
	for (size_t i = 0; i < THREADS; i++)
		while (threads[i].depth)
			end_call(trial, &threads[i], &row);
	free(threads);
}

/* A hash of the rows, in their order. In @format, each "@" becomes @schema. */
static uint64_t answer(sqlite3 *db, const char *format, const char *schema)
{
	sqlite3_str *text = sqlite3_str_new(db);
	sqlite3_stmt *query;
	uint64_t hash = 1;

	for (; *format; format++)
		sqlite3_str_append(text, *format == '@' ? schema : format,
				   *format == '@' ? (int)strlen(schema) : 1);
	CHECK(!sqlite3_prepare_v2(db, sqlite3_str_value(text), -1, &query, NULL));
	while (sqlite3_step(query) == SQLITE_ROW)
		for (int i = 0; i < sqlite3_column_count(query); i++)
			hash = hash__mix(hash + 1, sqlite3_column_int64(query, i));
	CHECK(!sqlite3_finalize(query));
	sqlite3_free(sqlite3_str_finish(text));
	return hash;
}

static void compare(struct trial *trial, const char *format)
{
	bool same = answer(trial->db, format, "main") == answer(trial->db, format, "plain");

	if (!same)
		fprintf(stderr, "different answers: %s\n", format);
	CHECK(same);
}

/* A value that the column has, now and then in another of SQL's types. */
static void append_operand(struct trial *trial, sqlite3_str *sql, const char *table,
			   const char *column)
{
	static const char *const forms[] = { "'%lld'", "%lld.0", "%lld.5", "'%lld.5'", "'%lldx'",
					     "NULL",   "x'00'",	 "1e30",   "-1e30" };
	char query[256];

	snprintf(query, sizeof(query),
		 "SELECT %s FROM plain.%s WHERE id >= (SELECT max(id) FROM plain.%s) / 1000 * %d"
		 " ORDER BY id LIMIT 1",
		 column, table, table, (int)below(trial, 1001));
	sqlite3_str_appendf(sql, below(trial, 4) ? "%lld" : forms[below(trial, ARRAY_SIZE(forms))],
			    (long long)ask(trial->db, query));
}

static void append_condition(struct trial *trial, sqlite3_str *sql, bool of_calls)
{
	static const char *const columns[2][8] = {
		{ "id", "rowid", "thread_id", "symbol_id", "to_symbol_id", "call_path_id", "time",
		  "cyc_count" },
		{ "id", "parent_id", "thread_id", "call_path_id", "parent_call_path_id",
		  "call_time", "return_id", "insn_count" },
	};
	static const char *const tests[] = { "=", "=", "IS", "<", "<=", ">", ">=", "<>" };
	const char *table = of_calls ? "calls" : "samples";
	const char *column = columns[of_calls][below(trial, 8)];
	bool is_list = !below(trial, 3);

	sqlite3_str_appendf(sql, " AND %s %s (", column,
			    is_list ? "IN" : tests[below(trial, ARRAY_SIZE(tests))]);
	for (size_t left = is_list ? 1 + below(trial, 4) : 1; left--;) {
		append_operand(trial, sql, table, column);
		sqlite3_str_appendall(sql, left ? ", " : ")");
	}
}

static void compare_random_query(struct trial *trial)
{
	sqlite3_str *sql = sqlite3_str_new(trial->db);
	bool of_calls = below(trial, 2);

	sqlite3_str_appendf(sql, "SELECT id FROM @.%s WHERE 1", of_calls ? "calls" : "samples");
	for (size_t left = 1 + below(trial, 2); left--;)
		append_condition(trial, sql, of_calls);
	sqlite3_str_appendf(sql, " ORDER BY id %s", below(trial, 2) ? "ASC" : "DESC");
	compare(trial, sqlite3_str_value(sql));
	sqlite3_free(sqlite3_str_finish(sql));
}

static void compare_queries(struct trial *trial)
{
	static const char *const fixed[] = {
		"SELECT * FROM @.samples",
		"SELECT * FROM @.calls",
		"SELECT min(id), max(id) FROM @.calls",
		"SELECT id FROM @.calls WHERE id > 9223372036854775807 OR id < -9223372036854775808",
		"SELECT id FROM @.calls WHERE id IN (SELECT 1 WHERE 0)",
		"SELECT id FROM @.calls WHERE id < 9 OR parent_id = 70 ORDER BY id",
		"SELECT c.id, s.ip FROM @.calls c CROSS JOIN @.samples s ON s.id = c.call_id"
		" WHERE c.id % 97 = 0 ORDER BY 1",
		"SELECT a.id, b.id FROM @.calls a CROSS JOIN @.calls b ON b.parent_id = a.id"
		" WHERE a.id % 7 = 0 ORDER BY 1, 2",
	};

	finish_writers(trial);
	for (size_t i = 0; i < ARRAY_SIZE(fixed); i++)
		compare(trial, fixed[i]);
	for (size_t i = 0; i < QUERIES; i++)
		compare_random_query(trial);
	CHECK(!sqlite3_close(trial->db));
}

int main(void)
{
	struct trial trial = { .seed = 1 };

	open_writers(&trial);
	compare_queries(&trial);

	open_writers(&trial);
	add_noise(&trial, MAX_STRIPE_SITES + 9000);
	compare_queries(&trial);

	open_writers(&trial);
	add_program(&trial, MAX_STRIPE_SAMPLES + 50000);
	compare_queries(&trial);
	return 0;
}
