// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/ranges.h"

#include <errno.h>
#include <search.h>
#include <stdlib.h>

/* Ranges that overlap compare equal. */
static int compare_ranges(const void *left, const void *right)
{
	const struct range *a = left, *b = right;

	return a->end <= b->start ? -1 : a->start >= b->end;
}

static struct range *find_overlap(const struct ranges *ranges, uint64_t start, uint64_t end)
{
	struct range key = { .start = start, .end = end };
	struct range **found = start < end ? tfind(&key, &ranges->root, compare_ranges) : NULL;

	return found ? *found : NULL;
}

const struct range *ranges__overlap(const struct ranges *ranges, uint64_t start, uint64_t end)
{
	return find_overlap(ranges, start, end);
}

const struct range *ranges__find(const struct ranges *ranges, uint64_t address)
{
	return find_overlap(ranges, address, address + 1);
}

static int insert(struct ranges *ranges, const struct range *range)
{
	struct range *copy = malloc(sizeof(*copy));

	if (!copy)
		return -ENOMEM;
	*copy = *range;
	if (!tsearch(copy, &ranges->root, compare_ranges)) {
		free(copy);
		return -ENOMEM;
	}
	return 0;
}

int ranges__erase(struct ranges *ranges, uint64_t start, uint64_t end)
{
	struct range *old;

	while ((old = find_overlap(ranges, start, end))) {
		if (old->start < start) {
			struct range tail = *old;

			old->end = start;
			tail.start = end;
			if (tail.start < tail.end)
				return insert(ranges, &tail);
		} else if (old->end > end) {
			old->start = end;
		} else {
			tdelete(old, &ranges->root, compare_ranges);
			free(old);
		}
	}
	return 0;
}

int ranges__put(struct ranges *ranges, const struct range *range)
{
	if (range->start >= range->end)
		return 0;
	return ranges__erase(ranges, range->start, range->end) ?: insert(ranges, range);
}

struct copying {
	struct ranges *to;
	int err;
};

static void copy_node(const void *node, VISIT visit, void *context)
{
	struct copying *copying = context;

	if (!copying->err && (visit == preorder || visit == leaf))
		copying->err = insert(copying->to, *(struct range *const *)node);
}

int ranges__copy(struct ranges *to, const struct ranges *from)
{
	struct copying copying = { .to = to };

	twalk_r(from->root, copy_node, &copying);
	return copying.err;
}

void ranges__free(struct ranges *ranges)
{
	tdestroy(ranges->root, free);
	ranges->root = NULL;
}
