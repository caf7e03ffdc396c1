// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Any bytes as the blobs of a compact database, through the virtual tables. The
 * input is a series of blobs: a byte for the id, two for the size, and the content.
 * Each gets a good checksum here, or no mutation would get past that.
 */
#include <sqlite3.h>
#include <zstd.h>

#include "base/cursor.h"
#include "compact/read/virtual_table.h"
#include "fuzz.h"

/* A few bytes can describe a whole stripe; more rows of it find nothing new. */
#define LIMIT " LIMIT 300"

static const char *const questions[] = {
	"SELECT * FROM samples" LIMIT,
	"SELECT * FROM calls" LIMIT,
	"SELECT * FROM samples WHERE symbol_id IN (1, 2) AND time > 0 ORDER BY id DESC" LIMIT,
	"SELECT * FROM samples WHERE id IN (3, 90, 5000)",
	"SELECT * FROM calls WHERE call_path_id = 3 AND id BETWEEN 2 AND 9000" LIMIT,
	"SELECT * FROM (SELECT id FROM calls LIMIT 9) a CROSS JOIN calls b ON b.parent_id = a.id" LIMIT,
};

static void insert_blob(sqlite3_stmt *insert, ZSTD_CCtx *zstd, int id, struct cursor content)
{
	static uint8_t blob[ZSTD_COMPRESSBOUND(UINT16_MAX)];
	size_t size = ZSTD_compress2(zstd, blob, sizeof(blob), content.at, content.left);

	if (ZSTD_isError(size))
		abort();
	sqlite3_bind_int(insert, 1, id);
	sqlite3_bind_blob(insert, 2, blob, (int)size, SQLITE_STATIC);
	sqlite3_step(insert);
	sqlite3_reset(insert);
}

static sqlite3 *make_database(struct cursor input)
{
	static const char schema[] = "CREATE TABLE compact_blobs (id integer PRIMARY KEY, data);"
				     "CREATE VIRTUAL TABLE samples USING perf_db(samples);"
				     "CREATE VIRTUAL TABLE calls USING perf_db(calls)";
	ZSTD_CCtx *zstd = ZSTD_createCCtx();
	sqlite3_stmt *insert;
	sqlite3 *db;

	if (!zstd || sqlite3_open(":memory:", &db) || virtual_table__register(db) ||
	    sqlite3_exec(db, schema, NULL, NULL, NULL) ||
	    sqlite3_prepare_v2(db, "REPLACE INTO compact_blobs VALUES (?, ?)", -1, &insert, NULL))
		abort();
	ZSTD_CCtx_setParameter(zstd, ZSTD_c_checksumFlag, 1);
	while (input.left) {
		int id = cursor__u8(&input);
		size_t size = cursor__u16(&input);

		insert_blob(insert, zstd, id, cursor__split(&input, min(size, input.left)));
	}
	sqlite3_finalize(insert);
	ZSTD_freeCCtx(zstd);
	return db;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	sqlite3 *db = make_database(cursor__over(bytes, size));

	for (size_t i = 0; i < ARRAY_SIZE(questions); i++) {
		int code = sqlite3_exec(db, questions[i], NULL, NULL, NULL);

		if (code != SQLITE_OK && code != SQLITE_CORRUPT)
			abort();
	}
	if (sqlite3_close(db))
		abort();
	return 0;
}
