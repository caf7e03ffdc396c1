// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/ask/call_index.h"

#include "base/db_format.h"

#define BLOCK_CALLS 1024
#define MOST_SEARCHED_COMPACT 600000
#define MOST_SEARCHED_PLAIN 150000

#define SELECT_CALLS "SELECT id, " AFTER_ID_OF_CALL " FROM main.calls WHERE "

int database__is_compact(struct database *database, bool *is_compact)
{
	int64_t version;
	int err = database__integer(database, &version, "PRAGMA user_version");

	*is_compact = version == DB_COMPACT_VERSION;
	return err;
}

static int store_failure(struct call_index *index, int err)
{
	if (err != -EBADMSG && err != -EIO)
		return err;
	return error__set(index->database->error, err, "%s: %s", index->database->path,
			  store__message(index->store, err));
}

static void read_call(const struct call_index *index, sqlite3_stmt *row, struct call_row *call)
{
	for (size_t column = 0; column < CALL_COLUMNS; column++)
		((int64_t *)call)[column] = sqlite3_column_int64(row, (int)column);
	if (!call->return_id)
		call->return_id = index->last_sample;
}

static bool is_in_outline(const struct call_row *call)
{
	return outline__crosses(call->call_id, call->return_id, OUTLINE_FINE_SAMPLES) ||
	       outline__crosses(call->call_time, call->return_time, OUTLINE_NANOSECONDS);
}

static int add_plain_call(struct call_index *index, const struct call_row *call)
{
	struct call_census own = { 1,
				   { stretch__of_call(call, CLOCK_OF_TIME),
				     stretch__of_call(call, CLOCK_OF_SAMPLES) } };

	for (enum call_clock clock = 0; clock < CLOCK_COUNT; clock++)
		index->last[clock] = max(index->last[clock], own.stretches[clock].last);
	if (is_in_outline(call))
		return vector__push(&index->outline, *call);
	if ((!index->blocks.count || vector__last(&index->blocks)->census.calls == BLOCK_CALLS) &&
	    vector__push(&index->blocks,
			 (struct call_block){ { call->id, call->id }, CALL_CENSUS_EMPTY }))
		return -ENOMEM;
	vector__last(&index->blocks)->ids.last = call->id;
	call_census__add(&vector__last(&index->blocks)->census, &own);
	return 0;
}

static int read_plain(struct call_index *index)
{
	sqlite3_stmt *row = NULL;
	int err =
		database__integer(index->database, &index->last_sample, "SELECT max(id) FROM main.samples") ?:
			database__query(index->database, &row, SELECT_CALLS "id > 0 ORDER BY id");

	while (database__next_row(index->database, row, &err)) {
		struct call_row call;

		read_call(index, row, &call);
		err = add_plain_call(index, &call);
	}
	sqlite3_finalize(row);
	return err;
}

int call_index__open(struct call_index *index, struct database *database)
{
	bool is_compact;
	int err = database__is_compact(database, &is_compact);

	*index = (struct call_index){ database, .most_searched = is_compact ?
									 MOST_SEARCHED_COMPACT :
									 MOST_SEARCHED_PLAIN };
	if (err || !is_compact)
		return err ?: read_plain(index);
	index->store = store__new(database->sqlite, "main");
	return index->store ? store_failure(index, call_census__last(index->store, index->last)) :
			      -ENOMEM;
}

void call_index__close(struct call_index *index)
{
	store__delete(index->store);
	vector__free(&index->outline);
	vector__free(&index->blocks);
}

int call_index__census(struct call_index *index, enum call_clock clock, struct stretch stretch,
		       struct call_census *census)
{
	*census = CALL_CENSUS_EMPTY;
	if (index->store)
		return store_failure(index,
				     call_census__take(census, index->store, clock, stretch));
	vector__for_each(block, &index->blocks)
		if (stretch__overlaps(block->census.stretches[clock], stretch))
			call_census__add(census, &block->census);
	return 0;
}

static int search_blocks(struct call_index *index, struct call_search *search)
{
	sqlite3_stmt *row;
	int err = database__query(index->database, &row, SELECT_CALLS "id BETWEEN ? AND ?");

	vector__for_each(block, &index->blocks) {
		if (err ||
		    !stretch__overlaps(block->census.stretches[search->clock], search->stretch))
			continue;
		sqlite3_reset(row);
		sqlite3_bind_int64(row, 1, block->ids.first);
		sqlite3_bind_int64(row, 2, block->ids.last);
		while (database__next_row(index->database, row, &err)) {
			struct call_row call;

			read_call(index, row, &call);
			if (!is_in_outline(&call))
				err = call_search__offer(search, &call);
		}
	}
	sqlite3_finalize(row);
	return err;
}

int call_index__search(struct call_index *index, struct call_search *search)
{
	int err = 0;

	if (index->store)
		return store_failure(index, call_search__run(search, index->store));
	for (size_t i = 0; !err && i < index->outline.count; i++)
		err = call_search__offer(search, &index->outline.items[i]);
	return err || search->detail != EVERY_CALL ? err : search_blocks(index, search);
}

int call_index__get(struct call_index *index, int64_t id, struct call_row *call)
{
	sqlite3_stmt *row;
	int err = database__query(index->database, &row, SELECT_CALLS "id = %lld AND id > 0",
				  (long long)id);

	if (database__next_row(index->database, row, &err))
		read_call(index, row, call);
	else if (!err)
		err = database__lacks(index->database, "has no call %lld", (long long)id);
	sqlite3_finalize(row);
	return err;
}
