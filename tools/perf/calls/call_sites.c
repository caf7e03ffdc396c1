// SPDX-License-Identifier: GPL-2.0-or-later
#include "calls/call_sites.h"

struct call_site *call_sites__find(struct call_tree *tree, struct call_path *path,
				   struct location at)
{
	uint64_t key = path->id ^ at.offset << 32;
	struct call_site *site = hash__find(&tree->sites, key, (uintptr_t)at.symbol);

	if (site)
		return site;
	site = arena__alloc(&tree->memory, sizeof(*site));
	if (!site || hash__put(&tree->sites, key, (uintptr_t)at.symbol, site)) {
		tree->lacks_sites = true;
		return NULL;
	}
	*site = (struct call_site){ at, .next = path->sites };
	path->sites = site;
	return site;
}

void call_sites__forget_periods(struct call_tree *tree)
{
	hash__for_each(slot, &tree->sites)
		((struct call_site *)slot->value)->cost.period = 0;
}

struct call_site call_sites__first(const struct call_path *path, const struct cost *total)
{
	struct call_site first = { path->first_site, path->sites, path->calls, *total };

	first.cost.period = 0;
	for (const struct call_site *site = path->sites; site; site = site->next) {
		first.calls -= min(site->calls, first.calls);
		first.cost.branches -= min(site->cost.branches, first.cost.branches);
		first.cost.insns -= min(site->cost.insns, first.cost.insns);
		first.cost.time -= min(site->cost.time, first.cost.time);
	}
	return first;
}
