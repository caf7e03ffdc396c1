/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Disjoint ranges of addresses, where a newer one cuts into the older. All zeros is empty. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct range {
	uint64_t start, end;
	void *value;
	uint64_t bias; /* this and @tag are the user's, and stay with each piece of a cut range */
	int tag;
};

struct ranges {
	void *root;
};

/* One of those that overlap, or NULL. Many threads may look at once. */
const struct range *ranges__overlap(const struct ranges *ranges, uint64_t start, uint64_t end);
const struct range *ranges__find(const struct ranges *ranges, uint64_t address);

/* These return 0 or -ENOMEM. */
int ranges__put(struct ranges *ranges, const struct range *range);
int ranges__erase(struct ranges *ranges, uint64_t start, uint64_t end);
int ranges__copy(struct ranges *to, const struct ranges *from);
void ranges__free(struct ranges *ranges);

/* The end of a range, which stops at the top of the address space. */
static inline uint64_t range_end(uint64_t start, uint64_t size)
{
	return size > UINT64_MAX - start ? UINT64_MAX : start + size;
}
