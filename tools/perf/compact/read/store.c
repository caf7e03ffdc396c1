// SPDX-License-Identifier: GPL-2.0-or-later
#include "compact/read/store.h"

#include <assert.h>
#include <inttypes.h>

#include "base/interrupt.h"
#include "compact/read/sqlite.h"

/* A join looks its rows up one at a time, and often in a few places by turns. */
#define CACHE_BYTES (64 << 20)
#define CACHE_STRIPES 64

struct store {
	sqlite3 *db;
	char *query_text;
	sqlite3_stmt *query; /* NULL until the first blob is read */
	bool is_reading; /* the query is running */
	struct unpacker unpacker;
	struct error error; /* of the last failure */

	bool has_directory[SEQUENCE_COUNT];
	struct directory directories[SEQUENCE_COUNT];
	VECTOR(struct cached_stripe *) cache;
	uint64_t clock; /* counts the uses of stripes */
};

struct store *store__new(sqlite3 *db, const char *schema)
{
	struct store *store = calloc(1, sizeof(*store));

	if (!store)
		return NULL;
	store->db = db;
	store->query_text = sqlite3_mprintf("SELECT data FROM \"%w\".%s WHERE id = ?", schema,
					    schema__table(TABLE_COMPACT_BLOBS)->name);
	if (store->query_text)
		return store;
	free(store);
	return NULL;
}

static void cached_stripe__delete(struct cached_stripe *cached)
{
	assert(!cached->users);
	stripe__free(&cached->stripe);
	free(cached);
}

void store__delete(struct store *store)
{
	if (!store)
		return;
	vector__for_each(cached, &store->cache)
		cached_stripe__delete(*cached);
	vector__free(&store->cache);
	for (enum sequence sequence = 0; sequence < SEQUENCE_COUNT; sequence++)
		vector__free(&store->directories[sequence].stripes);
	unpacker__free(&store->unpacker);
	sqlite3_finalize(store->query);
	sqlite3_free(store->query_text);
	free(store);
}

const char *store__message(const struct store *store, int err)
{
	return error__message(&store->error, err);
}

static int store__sqlite_failure(struct store *store, int code)
{
	if (code == SQLITE_INTERRUPT)
		return -EINTR;
	if (code == SQLITE_NOMEM)
		return -ENOMEM;
	return error__set(&store->error, (code & 0xff) == SQLITE_CORRUPT ? -EBADMSG : -EIO, "%s",
			  sqlite3_errmsg(store->db));
}

static int store__unpack(struct store *store, int64_t blob, struct unpacker *unpacker)
{
	int code = SQLITE_OK, err;

	store->error.message[0] = '\0';
	if (interrupted())
		return -EINTR;
	/* A crafted file could make compact_blobs a view of the virtual table itself. */
	if (store->is_reading)
		return -EBADMSG;
	if (!store->query)
		code = sqlite3_prepare_v2(store->db, store->query_text, -1, &store->query, NULL);
	if (code)
		return store__sqlite_failure(store, code);
	store->is_reading = true;
	code = sqlite3_bind_int64(store->query, 1, blob) ?: sqlite3_step(store->query);
	if (code == SQLITE_ROW) {
		const void *bytes = sqlite3_column_blob(store->query, 0);

		err = unpacker__open(unpacker, blob, bytes,
				     bytes ? sqlite3_column_bytes(store->query, 0) : 0);
	} else {
		err = code == SQLITE_DONE ? -EBADMSG : store__sqlite_failure(store, code);
	}
	sqlite3_reset(store->query);
	store->is_reading = false;
	return err;
}

static int store__blame(struct store *store, int64_t blob, int err)
{
	if (err == -EBADMSG)
		error__describe(&store->error,
				"the database is damaged: row %" PRId64
				" of compact_blobs is missing or wrong",
				blob);
	return err;
}

int store__directory(struct store *store, enum sequence sequence,
		     const struct directory **directory)
{
	struct directory *own = &store->directories[sequence];
	int err;

	*directory = own;
	if (likely(store->has_directory[sequence]))
		return 0;
	err = store__unpack(store, sequence, &store->unpacker) ?:
		      directory__decode(own, sequence, &store->unpacker);
	if (err)
		vector__free(&own->stripes);
	store->has_directory[sequence] = !err;
	return store__blame(store, sequence, err);
}

/* Makes room for one more stripe, as far as the stripes in use allow. */
static void store__evict(struct store *store)
{
	for (;;) {
		struct cached_stripe **oldest = NULL;
		size_t bytes = 0;

		vector__for_each(cached, &store->cache) {
			bytes += (*cached)->stripe.size;
			if (!(*cached)->users &&
			    (!oldest || (*cached)->last_used < (*oldest)->last_used))
				oldest = cached;
		}
		if (!oldest)
			return;
		if ((*oldest)->last_used && bytes < CACHE_BYTES &&
		    store->cache.count < CACHE_STRIPES)
			return;
		cached_stripe__delete(*oldest);
		*oldest = store->cache.items[--store->cache.count];
	}
}

/* A stripe that failed in the prefetch is decoded again here, and fails with a message. */
static int store__decode(struct store *store, enum sequence sequence,
			 const struct stripe_summary *summary, struct prefetch *prefetch,
			 struct stripe *stripe)
{
	if (prefetch__take(prefetch, summary, stripe))
		return 0;
	return store__unpack(store, summary->blob, &store->unpacker) ?:
		       any_stripe__decode(stripe, sequence, summary, &store->unpacker);
}

static int store__load(struct store *store, enum sequence sequence,
		       const struct stripe_summary *summary, struct prefetch *prefetch,
		       struct cached_stripe **loaded)
{
	struct cached_stripe *cached;
	int err;

	store__evict(store);
	cached = calloc(1, sizeof(*cached));
	if (!cached)
		return -ENOMEM;
	cached->blob = summary->blob;
	cached->sequence = sequence;
	err = store__decode(store, sequence, summary, prefetch, &cached->stripe);
	if (!err)
		err = vector__push(&store->cache, cached);
	if (err) {
		cached_stripe__delete(cached);
		return store__blame(store, summary->blob, err);
	}
	*loaded = cached;
	return 0;
}

static struct cached_stripe *store__find(const struct store *store, enum sequence sequence,
					 int64_t blob)
{
	vector__for_each(cached, &store->cache)
		if ((*cached)->blob == blob && (*cached)->sequence == sequence)
			return *cached;
	return NULL;
}

bool store__has_decoded(const struct store *store, enum sequence sequence, size_t position)
{
	return store__find(store, sequence,
			   store->directories[sequence].stripes.items[position].blob);
}

int store__prefetch(struct store *store, enum sequence sequence, size_t position,
		    struct prefetch *prefetch)
{
	const struct stripe_summary *summary =
		&store->directories[sequence].stripes.items[position];
	struct unpacker *unpacker = prefetch__unpacker(prefetch, summary);
	int err;

	if (!unpacker || store__has_decoded(store, sequence, position))
		return 0;
	err = store__unpack(store, summary->blob, unpacker);
	if (!err)
		prefetch__start(prefetch, unpacker, summary);
	return err == -EBADMSG ? 0 : err;
}

int store__get_stripe(struct store *store, enum sequence sequence, size_t position,
		      struct prefetch *prefetch, struct cached_stripe **stripe)
{
	const struct directory *directory = &store->directories[sequence];
	const struct stripe_summary *summary;

	assert(position < directory->stripes.count);
	summary = &directory->stripes.items[position];
	*stripe = store__find(store, sequence, summary->blob);
	if (*stripe) {
		struct stripe twin;

		/* Another scan may have loaded it meanwhile. */
		if (prefetch__take(prefetch, summary, &twin))
			stripe__free(&twin);
	} else {
		int err = store__load(store, sequence, summary, prefetch, stripe);

		if (err)
			return err;
	}
	(*stripe)->users++;
	(*stripe)->last_used = ++store->clock;
	return 0;
}
