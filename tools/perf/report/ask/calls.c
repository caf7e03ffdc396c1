// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/ask/calls.h"

#include <string.h>

#include "base/hash.h"
#include "base/vector.h"
#include "report/ask/lines.h"
#include "report/ask/syscalls.h"

/* The first condition is what a compact database can use; the second has an index in a plain one. */
#define OF_FUNCTIONS                                                               \
	"call_path_id IN (SELECT id FROM main.call_paths WHERE symbol_id IN %s)\n" \
	"  AND parent_call_path_id IN (SELECT parent_id FROM main.call_paths WHERE symbol_id IN %s)"
/* The captured values of the calls in "costliest", as C would write them. */
#define JOIN_VALUES                                                                                             \
	"LEFT JOIN (SELECT call_id, group_concat(iif(name = 'return', NULL, shown), ', ') AS arguments,\n"      \
	"                  max(iif(name = 'return', shown, NULL)) AS result\n"                                  \
	"           FROM (SELECT call_id, name, CASE type WHEN 'int' THEN value\n"                              \
	"                        WHEN 'pointer' THEN printf('0x%x', value) WHEN 'str' THEN json_quote(value)\n" \
	"                        WHEN 'cut str' THEN json_quote(value) || '...' ELSE 'NULL' END AS shown\n"     \
	"                 FROM captures WHERE call_id IN (SELECT id FROM costliest) ORDER BY call_id, id)\n"    \
	"           GROUP BY call_id) v ON v.call_id = c.id\n"
#define LINEAR_BUCKETS 8

/* How many calls have one cost. */
struct tally {
	int64_t cost, calls;
};

struct tallies {
	struct tally *items;
	size_t count, capacity;
};

static const char *cost_of_call(const struct question *question)
{
	const char *part = question->database->time_part;

	if (part)
		return strcmp(part, "blocked") != 0 ? RUNNING_IN("calls") : BLOCKED_IN("calls");
	if (question__is_timed(question))
		return "return_time - call_time";
	return strcmp(question->metric->name, "insns") != 0 ? "branch_count" : "insn_count";
}

int calls__choose_metric(struct question *question)
{
	struct database *database = question->database;
	int err = question__choose_metric(question);

	if (err)
		return err;
	if (!database__has_rows(database, "calls"))
		return database__lacks(
			database,
			question__is_sampled(question) ?
				"samples show no single calls; that takes a branch trace" :
				"has no single calls; export it without --totals-only");
	if (!question__is_sampled(question))
		return 0;
	if (question->wanted_metric)
		return database__lacks(database,
				       "a call has no period; choose another cost with --by");
	/* Calls that come from probes have only their time. */
	question->wanted_metric = "time";
	return question__choose_metric(question);
}

int calls__check_not_inlined(struct database *database, const char *name)
{
	enum inlining inlining;
	int err = code_subject__inlining(database, name, &inlining);

	if (inlining == INLINED_EVERYWHERE)
		return database__lacks(
			database,
			"'%s' was inlined, and so has no calls; see 'report callers' or 'report annotate'",
			name);
	return err;
}

int calls__warn_if_filtered(struct database *database)
{
	bool is_filtered;
	int err = database__is_filtered(database, &is_filtered);

	if (is_filtered)
		warning("%s: the export left calls out; these are the ones that it kept",
			database->path);
	return err;
}

/* Columns that split the time of the call c, if the trace has system calls. */
static const char *parts_of_time(struct database *database)
{
	if (!database__has_rows(database, "syscall_totals"))
		return "";
	return "       iif(call_time, " RUNNING_IN("c") ", NULL) AS running,\n"
							"       " BLOCKED_IN("c") " AS blocked,\n";
}

/* A further condition that the costliest calls in @range meet. NULL for none. */
static char *narrow_to_costliest(const struct distribution *spread, const struct bucket *range,
				 int64_t limit)
{
	struct bucket costs = range ? *range : (struct bucket){ .most = INT64_MAX };
	sqlite3_str *ids = sqlite3_str_new(NULL);
	bool has_all = spread && spread->calls == (int64_t)spread->ranked_count;

	for (size_t i = 0; spread && i < spread->ranked_count; i++) {
		const struct ranked_call *call = &spread->ranked[i];

		if (costs.calls == limit || call->cost < costs.least) {
			has_all = true;
			break;
		}
		if (call->cost <= costs.most)
			sqlite3_str_appendf(ids, "%s%lld", costs.calls++ ? ", " : "",
					    (long long)call->id);
	}
	if (has_all)
		return sqlite3_mprintf(" AND id IN (%z)", sqlite3_str_finish(ids));
	sqlite3_free(sqlite3_str_finish(ids));
	return range ? sqlite3_mprintf(" AND cost BETWEEN %lld AND %lld", (long long)costs.least,
				       (long long)costs.most) :
		       NULL;
}

int calls__costliest(struct question *question, const char *functions,
		     const struct distribution *spread, const struct bucket *range, int64_t limit,
		     sqlite3_stmt **rows)
{
	int64_t has_values = 0;
	int err = 0;

	if (database__has_table(question->database, "captures"))
		err = database__integer(
			question->database, &has_values,
			"SELECT EXISTS (SELECT 1 FROM captures WHERE symbol_id IN %s)", functions);
	if (err)
		return err;
	return question__prepare(
		question, rows,
		"WITH costliest AS (SELECT *, %s AS cost FROM calls WHERE " OF_FUNCTIONS "%z\n"
		"                   ORDER BY cost DESC, id LIMIT %lld)\n"
		"SELECT c.id, t.tid, insn_count AS insns,\n"
		"       iif(return_time, return_time - call_time, NULL) AS time,\n"
		"%s       branch_count AS branches,\n"
		"       iif(call_time, printf('%%d.%%09d', call_time / 1000000000, call_time %% 1000000000), NULL) AS start,\n"
		"       iif(p.id > 1, y.name, NULL) AS caller,\n"
		"       nullif(rtrim(iif(flags & 1, 'no call, ', '') || iif(flags & 6 = 2, 'no return, ', '')\n"
		"                    || iif(flags & 8, 'undecided', ''), ', '), '') AS flags%s\n"
		"FROM costliest c\n%s"
		"LEFT JOIN threads t ON t.id = c.thread_id\n"
		"LEFT JOIN main.call_paths p ON p.id = c.parent_call_path_id\n"
		"LEFT JOIN symbols y ON y.id = p.symbol_id ORDER BY cost DESC, c.id",
		cost_of_call(question), functions, functions,
		narrow_to_costliest(spread, range, limit), (long long)limit,
		parts_of_time(question->database), has_values ? ", v.arguments, v.result" : "",
		has_values ? JOIN_VALUES : "");
}

static bool ranks_before(struct ranked_call a, struct ranked_call b)
{
	return a.cost != b.cost ? a.cost > b.cost : a.id < b.id;
}

static void rank_call(struct distribution *spread, struct ranked_call call)
{
	size_t at = spread->ranked_count;

	if (at < MAX_RANKED_CALLS)
		spread->ranked_count++;
	else if (!ranks_before(call, spread->ranked[--at]))
		return;
	for (; at && ranks_before(call, spread->ranked[at - 1]); at--)
		spread->ranked[at] = spread->ranked[at - 1];
	spread->ranked[at] = call;
}

/* Memory follows the number of different costs, which is far below that of calls. */
static int tally_calls(struct question *question, const char *functions, struct tallies *tallies,
		       struct distribution *spread)
{
	struct hash positions = {}; /* by cost: one more than its index in @tallies */
	sqlite3_stmt *row;
	int err = database__query(question->database, &row,
				  "SELECT %s, id FROM calls WHERE " OF_FUNCTIONS,
				  cost_of_call(question), functions, functions);

	while (database__next_row(question->database, row, &err)) {
		int64_t cost = max(sqlite3_column_int64(row, 0), 0);
		uintptr_t position = (uintptr_t)hash__find(&positions, cost, 0);

		rank_call(spread, (struct ranked_call){ sqlite3_column_int64(row, 1), cost });
		if (position && position <= tallies->count)
			tallies->items[position - 1].calls++;
		else
			err = vector__push(tallies, (struct tally){ cost, 1 }) ?:
				      hash__put(&positions, cost, 0, (void *)tallies->count);
	}
	sqlite3_finalize(row);
	hash__free(&positions);
	return err;
}

static int by_cost(const void *a, const void *b)
{
	return three_way(((const struct tally *)a)->cost, ((const struct tally *)b)->cost);
}

static int64_t percentile(const struct tallies *tallies, int64_t calls, int percent)
{
	int64_t rank = (calls * percent + 99) / 100;
	size_t i = 0;

	while ((rank -= tallies->items[i].calls) > 0)
		i++;
	return tallies->items[i].cost;
}

static int bit_count(int64_t number)
{
	return number ? 64 - __builtin_clzll(number) : 0;
}

/* Even steps for costs that are close together, and powers of two for those that are not. */
static void make_buckets(struct distribution *spread)
{
	int bits = (bit_count(spread->most) - bit_count(spread->least)) / MAX_BUCKETS + 1;
	int64_t step = (spread->most - spread->least) / LINEAR_BUCKETS;
	bool is_linear = spread->most / 4 <= spread->least;

	for (int64_t least = spread->least, most;; least = most + 1) {
		if (is_linear)
			most = least + min(step, spread->most - least);
		else
			most = min(INT64_MAX >> max(64 - bit_count(least) - bits, 0), spread->most);
		spread->buckets[spread->bucket_count++] = (struct bucket){ .least = least,
									   .most = most };
		if (most == spread->most)
			return;
	}
}

int calls__distribution(struct question *question, const char *functions,
			struct distribution *spread)
{
	struct tallies tallies = {};
	struct bucket *bucket = spread->buckets;
	int err;

	*spread = (struct distribution){};
	err = tally_calls(question, functions, &tallies, spread);
	if (!err && tallies.count) {
		vector__sort(&tallies, by_cost);
		spread->least = tallies.items[0].cost;
		spread->most = vector__last(&tallies)->cost;
		make_buckets(spread);
		vector__for_each(tally, &tallies) {
			while (tally->cost > bucket->most)
				bucket++;
			bucket->calls += tally->calls;
			spread->calls += tally->calls;
		}
		spread->median = percentile(&tallies, spread->calls, 50);
		spread->p99 = percentile(&tallies, spread->calls, 99);
	}
	vector__free(&tallies);
	return err;
}

int calls__median_like(struct question *question, int64_t call, int64_t *median)
{
	struct database *database = question->database;
	struct distribution spread;
	char function[32];
	int64_t symbol;
	int err = database__integer(
		database, &symbol,
		"SELECT p.symbol_id + 1 FROM calls c JOIN main.call_paths p ON p.id = c.call_path_id WHERE c.id = %lld",
		(long long)call);

	if (err)
		return err;
	if (symbol <= 0)
		return database__lacks(
			database, "has no call %lld; 'perf-db report calls FUNCTION' lists ids",
			(long long)call);
	snprintf(function, sizeof(function), "(%lld)", (long long)symbol - 1);
	err = calls__distribution(question, function, &spread);
	return err   ?:
		       database__integer(
			       database, median,
			       "SELECT min(id) FROM calls WHERE id > 0 AND %s = %lld AND " OF_FUNCTIONS,
			       cost_of_call(question), (long long)spread.median, function,
			       function);
}
