// SPDX-License-Identifier: GPL-2.0-or-later
/* Sites never move, and each gets its address last, so a lookup needs no lock. */
#include "engine/code/sites.h"

#include "engine/core/log.h"
#include "engine/core/requests.h"

#define FILTER_SIZE 4096

static struct engine_site sites[SITES_MAX];
static uint64_t addresses[SITES_MAX]; /* 0 for a free place */
static unsigned int count;
/* By the low bits of a pc: whether a site has ever had them. */
static bool filter[FILTER_SIZE];

static void add(struct thread *thread, const struct engine_site *site)
{
	unsigned int place = 0;

	while (place < count && addresses[place])
		place++;
	if (place == SITES_MAX) {
		log__say(thread, ENGINE_TIMED, ENGINE_TOO_MANY_SITES);
		return;
	}
	sites[place] = *site;
	filter[site->address % FILTER_SIZE] = true;
	__atomic_store_n(&addresses[place], site->address, __ATOMIC_RELEASE);
	count = max(count, place + 1);
}

void sites__add(struct thread *thread, int fd)
{
	struct engine_site site;

	if (fd == NO_FD)
		return;
	for (size_t at = 0; system_call(SYS_pread64, fd, &site, sizeof(site), at) == sizeof(site);
	     at += sizeof(site))
		add(thread, &site);
	system_call(SYS_close, fd);
}

static const struct engine_site *find(uint64_t pc)
{
	if (!count || !filter[pc % FILTER_SIZE] || !pc)
		return NULL;
	for (unsigned int i = 0; i < count; i++)
		if (__atomic_load_n(&addresses[i], __ATOMIC_ACQUIRE) == pc)
			return &sites[i];
	return NULL;
}

void sites__add_chosen(struct thread *thread, const struct engine_site *resolver, uint64_t address)
{
	struct engine_site site = *resolver;

	site.address = address;
	site.size = 0;
	site.roles = resolver->chosen_roles;
	lock__take(&engine.lock);
	if (address && !find(address)) {
		add(thread, &site);
		requests__flush_all(thread);
	}
	lock__release(&engine.lock);
}

void sites__remove(uint64_t start, uint64_t end)
{
	for (unsigned int i = 0; i < count; i++)
		if (addresses[i] >= start && addresses[i] < end)
			__atomic_store_n(&addresses[i], 0, __ATOMIC_RELAXED);
}

unsigned int sites__roles(const struct thread *thread, const struct engine_site *site)
{
	if (!thread->cache.muted)
		return site->roles & ~SITE_ONLY;
	return site->roles & SITE_ONLY ? site->roles : site->roles & ~SITE_CAPTURE;
}

const struct engine_site *sites__find(const struct thread *thread, uint64_t pc)
{
	const struct engine_site *site = find(pc);

	return site && sites__roles(thread, site) ? site : NULL;
}
