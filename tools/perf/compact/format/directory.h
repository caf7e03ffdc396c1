/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A directory's blob has a column with the number of stripes. Then come columns
 * with a value for each stripe: its blob id, its number of rows, and the low and
 * the high end of each range. Each is stored as its difference from the same value
 * of the stripe before.
 */
#pragma once

#include "compact/format/columns.h"
#include "compact/format/format.h"

/* The blob ids ascend, and so do the ranges of column 0. */
struct directory {
	VECTOR(struct stripe_summary) stripes;
};

int directory__encode(const struct directory *directory, enum sequence sequence,
		      struct packer *packer);
/* -EBADMSG if it is malformed. Free @directory's vector even then. */
int directory__decode(struct directory *directory, enum sequence sequence,
		      struct unpacker *unpacker);

/* The first stripe that may have a column 0 of at least @key; the number of stripes if none may. */
size_t directory__lower_bound(const struct directory *directory, int64_t key);
/* The position of the stripe with this blob id; the number of stripes if there is none. */
size_t directory__find_blob(const struct directory *directory, int64_t blob);
