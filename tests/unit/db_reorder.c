// SPDX-License-Identifier: GPL-2.0-or-later
/* However late a row is, it comes out once, in a range that overlaps no other. */
#include <errno.h>

#include "base/hash.h"
#include "check.h"
#include "db/reorder.h"

#define IDS (8 * WINDOW_ROWS)

struct outcome {
	uint32_t range_of[IDS]; /* from 1; 0 for an id that was not delivered */
	uint32_t ranges;
	int64_t last_id;
};

static int note_rows(void *context, const int64_t *rows, size_t count, bool new_range)
{
	struct outcome *outcome = context;

	if (new_range) {
		outcome->ranges++;
		outcome->last_id = -1;
	}
	for (; count--; rows += 2) {
		CHECK(rows[0] > outcome->last_id && rows[1] == ~rows[0]);
		CHECK(!outcome->range_of[rows[0]]);
		outcome->range_of[rows[0]] = outcome->ranges;
		outcome->last_id = rows[0];
	}
	return 0;
}

static void add(struct reorder *window, int64_t id)
{
	CHECK(!reorder__add(window, (int64_t[]){ id, ~id }));
}

/* One id in @rarity is late, as the open calls of a recursion are, and as many never come. */
static void test_late_rows(uint64_t rarity, int64_t duplicate)
{
	struct outcome *outcome = calloc(1, sizeof(*outcome));
	struct reorder *window = reorder__new(2, ".", note_rows, outcome);
	uint32_t changes = 0, range = 0;

	CHECK(outcome && window);
	for (int64_t id = 0; id < IDS; id++)
		if (hash__mix(id, 1) % rarity > 1)
			add(window, id);
	for (int64_t id = IDS; id--;)
		if (hash__mix(id, 1) % rarity == 1 || id == duplicate)
			add(window, id);
	if (duplicate >= 0) {
		CHECK(reorder__flush(window) == -EEXIST && reorder__duplicate(window) == duplicate);
	} else {
		CHECK(!reorder__flush(window));
		for (int64_t id = 0; id < IDS; id++) {
			CHECK(!outcome->range_of[id] == !(hash__mix(id, 1) % rarity));
			changes += outcome->range_of[id] && outcome->range_of[id] != range;
			range = outcome->range_of[id] ?: range;
		}
		CHECK(changes == outcome->ranges);
	}
	reorder__free(window);
	free(outcome);
}

int main(void)
{
	static const uint64_t rarities[] = { 2, 3, 1000, 50000, 100 * IDS };

	for (size_t i = 0; i < sizeof(rarities) / sizeof(*rarities); i++)
		test_late_rows(rarities[i], -1);
	/* In a segment that was set aside, and in one that was delivered. */
	test_late_rows(300, 777);
	test_late_rows(100 * IDS, 777);
	return 0;
}
