// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/scope/inline_images.h"

#include <stdlib.h>

int64_t divider__next_part(struct divider *divider, int64_t weight)
{
	int64_t before = divider->given;

	divider->passed += weight;
	if (divider->passed >= divider->whole)
		divider->given = divider->amount;
	else if (divider->whole <= INT64_MAX)
		divider->given = (int64_t)(divider->amount * divider->passed / divider->whole);
	return divider->given - before;
}

struct divider images__divide(const struct image *images, size_t count, int kind, int64_t amount)
{
	struct divider divider = { .amount = max(amount, 0) };

	for (size_t i = 0; i < count; i++)
		divider.whole += images[i].left[kind];
	return divider;
}

int64_t divider__take_part(struct divider *divider, struct image *image, int kind)
{
	int64_t part = divider__next_part(divider, image->left[kind]);

	image->left[kind] -= min(part, image->left[kind]);
	return part;
}

int64_t cost_node__amount(const struct cost_node *node, int kind)
{
	return kind == CALLS ? node->calls : node->total[kind];
}

bool images__fit(struct image *sites, size_t count, const struct cost_node *node, int kind)
{
	int64_t amount = cost_node__amount(node, kind);
	struct divider divider = images__divide(sites, count, kind, amount);
	int by = kind;

	if (divider.whole == amount || !amount) {
		for (size_t i = 0; !amount && i < count; i++)
			sites[i].left[kind] = 0;
		return true;
	}
	if (!divider.whole) {
		by = CALLS;
		divider = images__divide(sites, count, by, amount);
	}
	for (size_t i = 0; i < count; i++)
		sites[i].left[kind] = divider__next_part(&divider, sites[i].left[by]);
	return false;
}

static int costliest_first(const void *a, const void *b)
{
	const int64_t *left = ((const struct image *)a)->left,
		      *right = ((const struct image *)b)->left;

	return three_way(right[COST_INSNS], left[COST_INSNS]) ?:
		       three_way(right[COST_PERIOD], left[COST_PERIOD]);
}

void images__merge(struct image *items, size_t count, size_t limit)
{
	qsort(items, count, sizeof(*items), costliest_first);
	for (size_t i = limit; i < count; i++) {
		size_t kept = limit - 1;

		while (kept && items[kept].node != items[i].node)
			kept--;
		for (int kind = 0; kind < AMOUNT_KINDS; kind++)
			cost__add(&items[kept].left[kind], items[i].left[kind]);
	}
}
