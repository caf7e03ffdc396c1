/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Decodes the next stripes of a scan on a second thread, while SQLite takes the current rows. */
#pragma once

#include "compact/format/any_stripe.h"

/* The most stripes that are held at once. */
#define PREFETCH_STRIPES 3

struct prefetch;

/* NULL when out of memory. */
struct prefetch *prefetch__new(enum sequence sequence);
/* Ends the thread, and frees the stripes that were not taken. A forked child leaves both. */
void prefetch__delete(struct prefetch *prefetch);

/* Where to open the stripe's blob. NULL if the stripe is here already, or there is no room. */
struct unpacker *prefetch__unpacker(struct prefetch *prefetch,
				    const struct stripe_summary *summary);
/* Starts to decode the blob that was opened in @unpacker. */
void prefetch__start(struct prefetch *prefetch, struct unpacker *unpacker,
		     const struct stripe_summary *summary);
/* Moves the stripe to @stripe. False if it was not started or is damaged, or @prefetch is NULL. */
bool prefetch__take(struct prefetch *prefetch, const struct stripe_summary *summary,
		    struct stripe *stripe);
