/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads the blobs of a compact database, and keeps the stripes that were last decoded. */
#pragma once

#include "base/error.h"
#include "compact/read/prefetch.h"

struct sqlite3;
struct store;

/* The rows of a stripe, chained by the hash of one column's value. See selection.c. */
struct row_chains {
	size_t column; /* the one in which a value was last looked up */
	unsigned int lookups; /* how many times running it was that column */
	size_t chained_column; /* valid if @first is not NULL */
	uint32_t *first, *next; /* a row's number plus 1, or 0 at the end; the stripe owns them */
};

struct cached_stripe {
	struct stripe stripe;
	struct row_chains chains;
	int64_t blob;
	enum sequence sequence;
	unsigned int users; /* it stays in memory while this is not 0 */
	uint64_t last_used; /* by the store's clock; 0 once a long scan has passed it */
};

/* @schema is the database's name in SQL, such as "main". NULL when out of memory. */
struct store *store__new(struct sqlite3 *db, const char *schema);
/* No stripe may be in use. */
void store__delete(struct store *store);

/* The directory lasts as long as the store. */
int store__directory(struct store *store, enum sequence sequence,
		     const struct directory **directory);
bool store__has_decoded(const struct store *store, enum sequence sequence, size_t position);
/* Has @prefetch decode a stripe. If it is damaged, store__get_stripe() reports that, not this. */
int store__prefetch(struct store *store, enum sequence sequence, size_t position,
		    struct prefetch *prefetch);
/*
 * The stripe at @position in a directory that was asked for. Release it after use.
 * @prefetch may be NULL.
 */
int store__get_stripe(struct store *store, enum sequence sequence, size_t position,
		      struct prefetch *prefetch, struct cached_stripe **stripe);

/* @stripe may be NULL. */
static inline void cached_stripe__release(struct cached_stripe *stripe)
{
	if (stripe)
		stripe->users--;
}

/* Says that a stripe in use is unlikely to be needed again, so that its memory goes first. */
static inline void cached_stripe__pass(struct cached_stripe *stripe)
{
	stripe->last_used = 0;
}

/* What went wrong, after a function of the store returned @err. It does not name the file. */
const char *store__message(const struct store *store, int err);
