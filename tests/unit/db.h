/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the tests of the database writer share. */
#pragma once

#include <sqlite3.h>
#include <stdint.h>
#include <string.h>

#include "check.h"

/* splitmix64: the same numbers for the same seed, everywhere. */
static inline uint64_t random_next(uint64_t *state)
{
	uint64_t z = *state += 0x9e3779b97f4a7c15ULL;

	z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9ULL;
	z = (z ^ z >> 27) * 0x94d049bb133111ebULL;
	return z ^ z >> 31;
}

/* Of any width and either sign, and half the time at the edge of a width. */
static inline int64_t random_integer(uint64_t *state)
{
	uint64_t choice = random_next(state), width = choice % 64;
	uint64_t bits = choice & 64 ? random_next(state) >> width :
				      (1ULL << width) - (choice >> 8) % 2;

	return choice & 128 ? ~bits : bits;
}

static inline void execute(sqlite3 *db, const char *sql)
{
	if (sqlite3_exec(db, sql, NULL, NULL, NULL))
		fprintf(stderr, "%s: %s\n", sql, sqlite3_errmsg(db));
	CHECK(!sqlite3_errcode(db));
}

static inline int64_t ask(sqlite3 *db, const char *sql)
{
	sqlite3_stmt *query;
	int64_t answer;

	CHECK(!sqlite3_prepare_v2(db, sql, -1, &query, NULL));
	CHECK(sqlite3_step(query) == SQLITE_ROW);
	answer = sqlite3_column_int64(query, 0);
	sqlite3_finalize(query);
	return answer;
}

static inline sqlite3 *open_checked(const char *path)
{
	sqlite3 *db;

	CHECK(!sqlite3_open_v2(path, &db, SQLITE_OPEN_READWRITE, NULL));
	CHECK(ask(db, "SELECT integrity_check = 'ok' FROM pragma_integrity_check"));
	return db;
}
