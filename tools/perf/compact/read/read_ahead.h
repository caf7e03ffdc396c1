/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Decodes the next stripes of a scan on a second thread, while SQLite takes the current rows. */
#pragma once

#include "compact/format/any_stripe.h"

/* The most stripes that are held at once. */
#define READ_AHEAD_STRIPES 3

struct read_ahead;

/* NULL when out of memory. */
struct read_ahead *read_ahead__new(enum sequence sequence);
/* Ends the thread, and frees the stripes that were not taken. */
void read_ahead__delete(struct read_ahead *ahead);

/* Where to open the stripe's blob. NULL if the stripe is here already, or there is no room. */
struct unpacker *read_ahead__unpacker(struct read_ahead *ahead,
				      const struct stripe_summary *summary);
/* Starts to decode the blob that was opened in @unpacker. */
void read_ahead__start(struct read_ahead *ahead, struct unpacker *unpacker,
		       const struct stripe_summary *summary);
/* Moves the stripe to @stripe. False if it was not started or is damaged, or @ahead is NULL. */
bool read_ahead__take(struct read_ahead *ahead, const struct stripe_summary *summary,
		      struct stripe *stripe);
