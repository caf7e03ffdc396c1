// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/scope/sampled_calls.h"

#include "report/ask/call_index.h"

/* At this many points, a function that has 1% of the cost is within a tenth of its true share. */
#define POINTS 16384

struct sampler {
	struct call_search search;
	struct database *database;
	sqlite3_stmt *insert;
};

static int add_call(struct call_search *search, const struct call_row *call)
{
	struct sampler *sampler = container_of(search, struct sampler, search);
	double miss = 1; /* the chance that a call as long as this is at no point of either clock */

	for (enum call_clock clock = 0; clock < CLOCK_COUNT; clock++)
		miss *= 1 - min(stretch__length(stretch__of_call(call, clock)) /
					(double)search->steps[clock],
				1);
	sqlite3_bind_double(sampler->insert, CALL_COLUMNS + 1, miss < 1 ? 1 / (1 - miss) : 1);
	return database__insert(sampler->database, sampler->insert, (const int64_t *)call,
				CALL_COLUMNS);
}

/* The stretch of the scope's time, samples or call, whichever it has first. */
static int choose_stretch(struct call_search *search, const struct scope *scope,
			  struct call_index *index)
{
	struct call_row call;
	int err = 0;

	search->clock = scope__has_time(scope) ? CLOCK_OF_TIME : CLOCK_OF_SAMPLES;
	search->stretch = (struct stretch){ 0, INT64_MAX };
	if (scope__has_time(scope)) {
		search->stretch = (struct stretch){ (int64_t)scope->from_time,
						    (int64_t)scope->to_time ?: INT64_MAX };
	} else if (scope->to_sample) {
		search->stretch = (struct stretch){ (int64_t)scope->from_sample,
						    (int64_t)scope->to_sample };
	}
	if (scope->call)
		err = call_index__get(index, (int64_t)scope->call, &call);
	if (scope->call && !err) {
		struct stretch own = stretch__of_call(&call, search->clock);

		search->stretch.first = max(search->stretch.first, own.first);
		search->stretch.last = min(search->stretch.last, own.last);
	}
	return err;
}

static int fill_table(struct sampler *sampler, struct call_index *index,
		      const struct call_census *census)
{
	const struct stretch *times = &census->stretches[CLOCK_OF_TIME];
	const struct stretch *samples = &census->stretches[CLOCK_OF_SAMPLES];
	int err =
		database__execute(sampler->database, "CREATE TABLE " SAMPLED_CALLS " (id INTEGER PRIMARY KEY, " AFTER_ID_OF_CALL ", weight)") ?:
			database__prepare_temp(
				sampler->database, &sampler->insert,
				"INSERT OR IGNORE INTO " SAMPLED_CALLS
				" VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");

	sampler->search.detail = FINE_OUTLINE;
	call_search__step_by_samples(&sampler->search, stretch__length(*samples) / POINTS);
	sampler->search.steps[CLOCK_OF_TIME] =
		OUTLINE_NANOSECONDS *
		(int64_t)max(stretch__length(*times) / POINTS / OUTLINE_NANOSECONDS, 1);
	err = err ?: call_index__search(index, &sampler->search);
	sqlite3_finalize(sampler->insert);
	return err;
}

static int sample(const struct scope_rows *rows, struct call_index *index)
{
	struct sampler sampler = { .search = { .is_last = true, .found = add_call },
				   .database = rows->database };
	int64_t most = rows->scope->estimate_above, calls;
	struct call_census census;
	int err = choose_stretch(&sampler.search, rows->scope, index) ?:
			  call_index__census(index, sampler.search.clock, sampler.search.stretch,
					     &census);

	if (err || census.calls <= most)
		return err;
	/* The chosen threads may have few of the calls, and would then have too few points. */
	err = fill_table(&sampler, index, &census) ?:
						     database__integer(rows->database, &calls,
								       "SELECT total(weight) FROM " SAMPLED_CALLS " WHERE 1%s",
								       rows->who);
	rows->database->is_estimate = !err && calls > most;
	return err;
}

int sampled_calls__make(const struct scope_rows *rows)
{
	struct call_index index;
	bool is_compact = false;
	int err = rows->scope->estimate_above ? database__is_compact(rows->database, &is_compact) :
						0;

	if (err || !is_compact)
		return err;
	err = call_index__open(&index, rows->database) ?: sample(rows, &index);
	call_index__close(&index);
	return err;
}

int sampled_calls__limit_self(struct database *database, struct cost_node *node)
{
	sqlite3_stmt *row;
	int err = database__query(
		database, &row,
		"SELECT self_branches, self_insns FROM main.call_path_totals WHERE id = %lld",
		(long long)node->id);

	if (database__next_row(database, row, &err))
		for (int kind = COST_BRANCHES; kind <= COST_INSNS; kind++)
			node->self[kind] = min(node->self[kind], sqlite3_column_int64(row, kind));
	sqlite3_finalize(row);
	return err;
}
