// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/ask/first_difference.h"

#include <string.h>

#include "base/arena.h"
#include "base/hash.h"
#include "base/vector.h"
#include "report/ask/base_name.h"

/* The start and the end of tracing are samples too, with one address of 0. */
#define REAL_BRANCH "ip != 0 AND to_ip != 0"

struct symbol {
	uint64_t name_hash;
	bool in_library;
};

struct thread {
	int64_t id;
	int64_t first, last; /* ids of samples, between which all its branches lie */
};

struct branch {
	int64_t sample; /* 0 after the thread's last */
	uint64_t from, from_offset, to, to_offset; /* @from and @to are hashes of names */
	bool in_library;
};

struct trace {
	struct database *database;
	struct arena arena;
	struct hash symbols; /* id -> struct symbol */
	VECTOR(struct thread) threads; /* in the order of their first branches */
	sqlite3_stmt *branches; /* those of one thread; see trace__rewind() */
};

static int trace__load_symbols(struct trace *trace)
{
	sqlite3_stmt *row;
	int err = database__prepare(
		trace->database, &row,
		"SELECT id, " BASE_NAME(
			"name") ", dso GLOB '*.so' OR dso GLOB '*.so.*' OR "
				"dso GLOB '[[]*' OR name GLOB '*@plt' FROM symbols_view",
		NULL);

	while (database__next_row(trace->database, row, &err)) {
		struct symbol *symbol = arena__alloc(&trace->arena, sizeof(*symbol));
		const char *name = statement__text(row, 1);

		err = symbol ? hash__put(&trace->symbols, sqlite3_column_int64(row, 0), 0, symbol) :
			       -ENOMEM;
		if (!err)
			*symbol = (struct symbol){ hash__bytes(name, strlen(name)),
						   sqlite3_column_int(row, 2) };
	}
	sqlite3_finalize(row);
	return err;
}

/* One scan finds each thread's range, so that a short thread costs little to compare. */
static int trace__scan_threads(struct trace *trace)
{
	struct hash positions = { 0 };
	sqlite3_stmt *row;
	int err = database__prepare(trace->database, &row,
				    "SELECT thread_id, id FROM samples WHERE " REAL_BRANCH, NULL);

	while (database__next_row(trace->database, row, &err)) {
		int64_t id = sqlite3_column_int64(row, 0), sample = sqlite3_column_int64(row, 1);
		uintptr_t position = (uintptr_t)hash__find(&positions, id, 0);

		if (position && position <= trace->threads.count)
			trace->threads.items[position - 1].last = sample;
		else
			err = vector__push(&trace->threads, (struct thread){ id, sample, sample }) ?:
				      hash__put(&positions, id, 0, (void *)trace->threads.count);
	}
	sqlite3_finalize(row);
	hash__free(&positions);
	return err;
}

static int trace__find_threads(struct trace *trace)
{
	int64_t threads, only;
	int err = database__integer(trace->database, &threads,
				    "SELECT count(*) FROM threads WHERE tid > 0");

	if (err)
		return err;
	if (threads != 1)
		return trace__scan_threads(trace);
	err = database__integer(trace->database, &only,
				"SELECT thread_id FROM samples WHERE " REAL_BRANCH);
	if (err || !only)
		return err;
	return vector__push(&trace->threads, (struct thread){ only, 1, INT64_MAX });
}

static int trace__open(struct trace *trace)
{
	int err = trace__find_threads(trace) ?: trace__load_symbols(trace);

	if (err)
		return err;
	return database__query(
		trace->database, &trace->branches,
		"SELECT id, symbol_id, sym_offset, to_symbol_id, to_sym_offset "
		"FROM samples WHERE id BETWEEN ? AND ? AND thread_id = ? AND " REAL_BRANCH);
}

static void trace__close(struct trace *trace)
{
	sqlite3_finalize(trace->branches);
	vector__free(&trace->threads);
	hash__free(&trace->symbols);
	arena__free(&trace->arena);
}

/* A thread that the trace lacks has no branches. */
static void trace__rewind(struct trace *trace, size_t position)
{
	struct thread thread = { .first = 1 };

	if (position < trace->threads.count)
		thread = trace->threads.items[position];
	sqlite3_reset(trace->branches);
	sqlite3_bind_int64(trace->branches, 1, thread.first);
	sqlite3_bind_int64(trace->branches, 2, thread.last);
	sqlite3_bind_int64(trace->branches, 3, thread.id);
}

static const struct symbol *trace__symbol(const struct trace *trace, int column)
{
	static const struct symbol unknown;
	int64_t id = sqlite3_column_int64(trace->branches, column);

	return hash__find(&trace->symbols, id, 0) ?: &unknown;
}

static int trace__next(struct trace *trace, bool own_code, struct branch *branch)
{
	int more;

	while ((more = database__step(trace->database, trace->branches)) > 0) {
		const struct symbol *from = trace__symbol(trace, 1), *to = trace__symbol(trace, 3);

		if (own_code && from->in_library)
			continue;
		*branch = (struct branch){
			sqlite3_column_int64(trace->branches, 0), from->name_hash,
			sqlite3_column_int64(trace->branches, 2), to->name_hash,
			sqlite3_column_int64(trace->branches, 4), from->in_library
		};
		/* Ignore targets in libraries: a stub goes to whichever variant was bound. */
		if (own_code && to->in_library)
			branch->to = branch->to_offset = 0;
		return 0;
	}
	*branch = (struct branch){ 0 };
	return more;
}

static bool branch__same(const struct branch *a, const struct branch *b)
{
	return a->sample && b->sample && a->from == b->from && a->from_offset == b->from_offset &&
	       a->to == b->to && a->to_offset == b->to_offset;
}

/* Looks in the threads at @position for a difference that comes before @first. */
static int compare_threads(struct trace traces[2], size_t position, bool own_code,
			   struct difference *first)
{
	int64_t first_sample = first->samples[0] ?: first->samples[1];

	trace__rewind(&traces[0], position);
	trace__rewind(&traces[1], position);
	for (int64_t alike = 0;; alike++) {
		struct branch a, b;
		int err = trace__next(&traces[0], own_code, &a) ?:
				  trace__next(&traces[1], own_code, &b);
		int64_t sample;

		if (err)
			return err;
		sample = a.sample ?: b.sample;
		if (!sample || (first->found && sample >= first_sample))
			return 0;
		if (!branch__same(&a, &b)) {
			*first = (struct difference){ true,
						      position,
						      alike,
						      { a.sample, b.sample },
						      a.in_library || b.in_library };
			return 0;
		}
	}
}

static int compare_traces(struct trace traces[2], bool own_code, struct difference *first)
{
	int err = 0;

	for (size_t i = 0; !err && i < max(traces[0].threads.count, traces[1].threads.count); i++)
		err = compare_threads(traces, i, own_code, first);
	return err;
}

int first_difference__find(struct first_difference *first, struct database *databases[2])
{
	struct trace traces[2] = { { .database = databases[0] }, { .database = databases[1] } };
	int err = trace__open(&traces[0]) ?: trace__open(&traces[1]);

	*first = (struct first_difference){};
	if (!traces[0].threads.count)
		first->lacks_branches = databases[0];
	else if (!traces[1].threads.count)
		first->lacks_branches = databases[1];
	else if (!err)
		err = compare_traces(traces, false, &first->anywhere);
	if (!err && first->anywhere.in_library)
		err = compare_traces(traces, true, &first->outside_libraries);
	trace__close(&traces[0]);
	trace__close(&traces[1]);
	return err;
}

int first_difference__describe(struct database *database, int64_t sample, sqlite3_stmt **row)
{
	return database__query(
		database, row,
		"SELECT printf('%%s+0x%%x -> %%s+0x%%x (sample %%d, tid %%d)', symbol, "
		"sym_offset, to_symbol, to_sym_offset, id, tid) "
		"FROM samples_view WHERE id = %lld",
		(long long)sample);
}
