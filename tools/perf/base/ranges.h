/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A set of disjoint address ranges. A new range replaces what it overlaps. All zeros is empty. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct range {
	uint64_t start, end; /* @end is exclusive */
	/* The rest is the caller's. When a range is split, each piece gets a copy. */
	void *value;
	uint64_t bias;
	int tag;
};

struct ranges {
	void *root; /* of a tsearch() tree */
};

/* Any one range that overlaps [@start, @end), or NULL. Many threads may search at once. */
const struct range *ranges__overlap(const struct ranges *ranges, uint64_t start, uint64_t end);
const struct range *ranges__find(const struct ranges *ranges, uint64_t address);

/* These return 0 or -ENOMEM. */
int ranges__put(struct ranges *ranges, const struct range *range);
int ranges__erase(struct ranges *ranges, uint64_t start, uint64_t end);
int ranges__copy(struct ranges *to, const struct ranges *from);
void ranges__free(struct ranges *ranges);

/* @start + @size, limited to the top of the address space. */
static inline uint64_t range_end(uint64_t start, uint64_t size)
{
	return size > UINT64_MAX - start ? UINT64_MAX : start + size;
}
