// SPDX-License-Identifier: GPL-2.0-or-later
#include "engine/code/regions.h"

#include <sys/mman.h>

#include "engine/code/generated.h"
#include "engine/code/sites.h"
#include "engine/core/recorder.h"
#include "engine/core/requests.h"

/* Twice the kernel's usual limit on mappings. */
#define REGIONS_MAX (1 << 17)

/* In order of address. They do not overlap. */
static struct region *regions;
static size_t count;
static unsigned int generation;

unsigned int regions__generation(void)
{
	return generation;
}

/* The index of the first region that ends after @address. */
static size_t search(uint64_t address)
{
	size_t low = 0, high = count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (regions[middle].end <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

struct region *regions__find(uint64_t pc)
{
	size_t i = search(pc);

	return i < count && regions[i].start <= pc && regions[i].executable ? &regions[i] : NULL;
}

bool regions__overlap(uint64_t start, uint64_t end)
{
	size_t i = search(start);

	return i < count && regions[i].start < end;
}

static bool insert(struct thread *thread, size_t at, struct region region)
{
	if (!regions)
		regions = memory__map(REGIONS_MAX * sizeof(*regions));
	if (!regions || count == REGIONS_MAX) {
		thread__give_up(thread, OBSTACLE_RESOURCES);
		return false;
	}
	for (size_t i = count++; i > at; i--)
		regions[i] = regions[i - 1];
	regions[at] = region;
	return true;
}

static void erase(size_t first, size_t end)
{
	if (first == end)
		return;
	memmove(regions + first, regions + end, (count - end) * sizeof(*regions));
	count -= end - first;
}

/* Makes @address a boundary, and returns the index of the first region from there on. */
static size_t split(struct thread *thread, uint64_t address)
{
	size_t i = search(address);

	if (i == count || regions[i].start >= address || !insert(thread, i, regions[i]))
		return i;
	regions[i].end = regions[i + 1].start = address;
	return i + 1;
}

/* A compiler that protects its code page by page would otherwise fill the table. */
static void join_with_previous(size_t i)
{
	if (!i || i >= count || regions[i - 1].end != regions[i].start ||
	    !regions[i - 1].generated || !regions[i].generated ||
	    regions[i - 1].executable != regions[i].executable)
		return;
	regions[i - 1].end = regions[i].end;
	erase(i, i + 1);
}

void regions__remove(struct thread *thread, uint64_t start, uint64_t end)
{
	size_t first, after;
	bool translated = false;

	if (!regions__overlap(start, end))
		return;
	first = split(thread, start);
	after = split(thread, end);
	for (size_t i = first; i < after; i++) {
		translated |= regions[i].translated;
		generated__forget(regions[i].start, regions[i].end);
	}
	erase(first, after);
	sites__remove(start, end);
	if (translated)
		requests__flush_all(thread);
}

void regions__add(struct thread *thread, struct engine_mapping mapping,
		  enum engine_code_source source, int fd)
{
	struct region region = { .start = mapping.start,
				 .end = mapping.start + mapping.size,
				 .executable = true,
				 .generated = source == CODE_GENERATED };
	struct engine_message message = { .type = ENGINE_MAP,
					  .number = source,
					  .payload_size = sizeof(mapping) };

	regions__remove(thread, region.start, region.end);
	insert(thread, search(region.start), region);
	sites__add(thread, recorder__ask(thread, message, &mapping, fd));
	generation++;
}

/* Adds the parts of a range that are in no region. */
static void add_missing(struct thread *thread, uint64_t start, uint64_t end, int prot)
{
	while (start < end) {
		size_t i = search(start);
		uint64_t gap_end = i < count ? min(regions[i].start, end) : end;

		if (gap_end <= start) {
			start = regions[i].end;
			continue;
		}
		regions__add(thread, (struct engine_mapping){ start, gap_end - start, 0, prot },
			     CODE_GENERATED, NO_FD);
		start = gap_end;
	}
}

void regions__protect(struct thread *thread, uint64_t start, uint64_t end, int prot)
{
	bool executable = prot & PROT_EXEC, must_flush = false;
	size_t first, after;

	if (executable)
		add_missing(thread, start, end, prot);
	first = split(thread, start);
	after = split(thread, end);
	for (struct region *region = regions + first; region < regions + after; region++) {
		if (region->executable != executable)
			generated__set_executable(region->start, region->end, executable);
		if (!executable || prot & PROT_WRITE) {
			must_flush |= region->translated;
			region->translated = false;
		}
		region->executable = executable;
		region->generated |= !!(prot & PROT_WRITE);
	}
	for (size_t i = after + 1; i-- > first;)
		join_with_previous(i);
	if (must_flush)
		requests__flush_all(thread);
}
