// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Two branches are the same if they go from and to the same offsets in functions
 * of the same names, so load addresses do not matter. Scheduling does not either:
 * threads are paired in the order of their first branches, and compared one by one.
 *
 * Library code often parts first over nothing, such as the alignment of a string.
 * When it does, a second pass looks at the program's own branches.
 */
#include "report/ask/parting.h"

#include <string.h>

#include "base/arena.h"
#include "base/hash.h"
#include "base/vector.h"

#define REAL_BRANCH "ip != 0 AND to_ip != 0"

struct symbol {
	uint64_t name_hash;
	bool in_library;
};

struct thread {
	int64_t id, first, last; /* the last two are ids of samples */
};

struct branch {
	int64_t sample; /* 0 after the thread's last */
	uint64_t from, from_offset, to, to_offset;
	bool in_library;
};

struct run {
	struct database *database;
	struct arena arena;
	struct hash symbols;
	VECTOR(struct thread) threads;
	sqlite3_stmt *branches;
};

struct parting {
	bool found;
	size_t thread;
	int64_t alike; /* the branches of that thread before it */
	struct branch branches[2];
};

static int run__load_symbols(struct run *run)
{
	sqlite3_stmt *row;
	int err = database__prepare(run->database, &row,
				    "SELECT id, name, dso GLOB '*.so' OR dso GLOB '*.so.*' OR "
				    "dso GLOB '[[]*' OR name GLOB '*@plt' FROM symbols_view",
				    NULL);

	while (!err && (err = database__step(run->database, row)) > 0) {
		struct symbol *symbol = arena__alloc(&run->arena, sizeof(*symbol));
		const char *name = statement__text(row, 1);

		err = symbol ? hash__put(&run->symbols, sqlite3_column_int64(row, 0), 0, symbol) :
			       -ENOMEM;
		if (!err)
			*symbol = (struct symbol){ hash__bytes(name, strlen(name)),
						   sqlite3_column_int(row, 2) };
	}
	sqlite3_finalize(row);
	return err;
}

/* One scan finds each thread's range, so that a short thread costs little to compare. */
static int run__scan_threads(struct run *run)
{
	struct hash positions = { 0 };
	sqlite3_stmt *row;
	int err = database__prepare(run->database, &row,
				    "SELECT thread_id, id FROM samples WHERE " REAL_BRANCH, NULL);

	while (!err && (err = database__step(run->database, row)) > 0) {
		int64_t id = sqlite3_column_int64(row, 0), sample = sqlite3_column_int64(row, 1);
		uintptr_t position = (uintptr_t)hash__find(&positions, id, 0);

		err = 0;
		if (position && position <= run->threads.count)
			run->threads.items[position - 1].last = sample;
		else
			err = vector__push(&run->threads, (struct thread){ id, sample, sample }) ?:
				      hash__put(&positions, id, 0, (void *)run->threads.count);
	}
	sqlite3_finalize(row);
	hash__free(&positions);
	return err;
}

static int run__open(struct run *run)
{
	static const char sql[] =
		"SELECT id, symbol_id, sym_offset, to_symbol_id, to_sym_offset "
		"FROM samples WHERE id BETWEEN ? AND ? AND thread_id = ? AND " REAL_BRANCH;
	int64_t threads, only;
	int err = database__integer(run->database, &threads,
				    "SELECT count(*) FROM threads WHERE tid > 0");

	if (!err && threads == 1) {
		err = database__integer(run->database, &only,
					"SELECT thread_id FROM samples WHERE " REAL_BRANCH);
		if (!err && only)
			err = vector__push(&run->threads, (struct thread){ only, 1, INT64_MAX });
	} else if (!err) {
		err = run__scan_threads(run);
	}
	err = err ?: run__load_symbols(run);
	return err ?: database__prepare(run->database, &run->branches, sql, NULL);
}

static void run__close(struct run *run)
{
	sqlite3_finalize(run->branches);
	vector__free(&run->threads);
	hash__free(&run->symbols);
	arena__free(&run->arena);
}

/* A thread that the run lacks has no branches. */
static void run__rewind(struct run *run, size_t position)
{
	struct thread thread = { .first = 1 };

	if (position < run->threads.count)
		thread = run->threads.items[position];
	sqlite3_reset(run->branches);
	sqlite3_bind_int64(run->branches, 1, thread.first);
	sqlite3_bind_int64(run->branches, 2, thread.last);
	sqlite3_bind_int64(run->branches, 3, thread.id);
}

static const struct symbol *run__symbol(const struct run *run, int column)
{
	static const struct symbol unknown;
	int64_t id = sqlite3_column_int64(run->branches, column);

	return hash__find(&run->symbols, id, 0) ?: &unknown;
}

static int run__next(struct run *run, bool own_code, struct branch *branch)
{
	int more;

	while ((more = database__step(run->database, run->branches)) > 0) {
		const struct symbol *from = run__symbol(run, 1), *to = run__symbol(run, 3);

		if (own_code && from->in_library)
			continue;
		*branch =
			(struct branch){ sqlite3_column_int64(run->branches, 0), from->name_hash,
					 sqlite3_column_int64(run->branches, 2), to->name_hash,
					 sqlite3_column_int64(run->branches, 4), from->in_library };
		/* A stripped program's stubs have no names, and lead to wherever is bound. */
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

/* Where it is in the traces, to tell the earliest. */
static int64_t parting__sample(const struct parting *parting)
{
	return parting->branches[0].sample ?: parting->branches[1].sample;
}

static int find_parting(struct run runs[2], bool own_code, struct parting *first)
{
	*first = (struct parting){ 0 };
	for (size_t i = 0; i < max(runs[0].threads.count, runs[1].threads.count); i++) {
		struct parting here = { .found = true, .thread = i };

		run__rewind(&runs[0], i);
		run__rewind(&runs[1], i);
		for (;; here.alike++) {
			int err = run__next(&runs[0], own_code, &here.branches[0]) ?:
					  run__next(&runs[1], own_code, &here.branches[1]);

			if (err)
				return err;
			if (!parting__sample(&here) ||
			    (first->found && parting__sample(&here) >= parting__sample(first)))
				break;
			if (!branch__same(&here.branches[0], &here.branches[1])) {
				*first = here;
				break;
			}
		}
	}
	return 0;
}

static int describe_branch(struct report *report, struct database *database, int64_t sample)
{
	sqlite3_stmt *row;
	int err;

	if (!sample) {
		report__say(report, "  %s: no more branches", database->path);
		return 0;
	}
	err = database__prepare(database, &row,
				"SELECT printf('%s+0x%x -> %s+0x%x (sample %d, tid %d)', symbol, "
				"sym_offset, to_symbol, to_sym_offset, id, tid) "
				"FROM samples_view WHERE id = ?",
				NULL);
	if (err)
		return err;
	sqlite3_bind_int64(row, 1, sample);
	err = database__step(database, row);
	if (err > 0)
		report__say(report, "  %s: %s", database->path, statement__text(row, 0));
	sqlite3_finalize(row);
	return min(err, 0);
}

static int report_pass(struct report *report, struct run runs[2], bool own_code,
		       struct parting *parting)
{
	const char *opening = own_code ? "Outside libraries, they" : "The runs";
	int err = find_parting(runs, own_code, parting);

	if (!err && !parting->found)
		report__say(report, "%s take the same branches.", opening);
	if (err || !parting->found)
		return err;
	report__say(report, "%s part after %s of thread %zu:", opening,
		    quantity__count(parting->alike, "%s branch", "%s branches").text,
		    parting->thread + 1);
	return describe_branch(report, runs[0].database, parting->branches[0].sample) ?:
		       describe_branch(report, runs[1].database, parting->branches[1].sample);
}

int parting__report(struct report *report, struct database *other)
{
	struct run runs[2] = { { .database = report->database }, { .database = other } };
	struct parting parting = { 0 };
	int err = run__open(&runs[0]) ?: run__open(&runs[1]);

	if (!err && (!runs[0].threads.count || !runs[1].threads.count))
		report__say(report,
			    "%s was exported without its branches, so where the runs part "
			    "is not known.",
			    runs[runs[0].threads.count > 0].database->path);
	else if (!err)
		err = report_pass(report, runs, false, &parting);
	if (!err && (parting.branches[0].in_library || parting.branches[1].in_library))
		err = report_pass(report, runs, true, &parting);
	run__close(&runs[0]);
	run__close(&runs[1]);
	return err;
}
