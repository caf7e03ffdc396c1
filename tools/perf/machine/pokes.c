// SPDX-License-Identifier: GPL-2.0-or-later
#include "machine/pokes.h"

#include <errno.h>
#include <stdlib.h>

#include "base/arena.h"
#include "base/hash.h"
#include "base/macros.h"
#include "base/ranges.h"

#define LINE_SIZE 64

/* An aligned piece of memory. */
struct line {
	uint64_t written; /* bit N is set if bytes[N] is valid */
	uint8_t bytes[LINE_SIZE];
};

struct pokes {
	struct hash lines; /* by address / LINE_SIZE */
	struct arena arena;
	size_t users; /* the set is read-only while there is more than one */
};

static struct line *line_to_write(struct pokes *pokes, uint64_t number)
{
	return hash__find_or_add(&pokes->lines, number, 0, &pokes->arena, sizeof(struct line));
}

static struct pokes *copy_pokes(const struct pokes *from)
{
	struct pokes *pokes = calloc(1, sizeof(*pokes));

	if (!pokes)
		return NULL;
	pokes->users = 1;
	if (!from)
		return pokes;
	hash__for_each(slot, &from->lines) {
		struct line *line = line_to_write(pokes, slot->first);

		if (!line) {
			pokes__release(pokes);
			return NULL;
		}
		*line = *(struct line *)slot->value;
	}
	return pokes;
}

static int make_private(struct pokes **pokes)
{
	struct pokes *own;

	if (*pokes && (*pokes)->users == 1)
		return 0;
	own = copy_pokes(*pokes);
	if (!own)
		return -ENOMEM;
	pokes__release(*pokes);
	*pokes = own;
	return 0;
}

int pokes__write(struct pokes **pokes, uint64_t address, const uint8_t *bytes, size_t size)
{
	struct line *line = NULL;

	if (make_private(pokes))
		return -ENOMEM;
	for (size_t i = 0; i < size; i++) {
		unsigned int column = (address + i) % LINE_SIZE;

		if (!line || !column)
			line = line_to_write(*pokes, (address + i) / LINE_SIZE);
		if (!line)
			return -ENOMEM;
		line->bytes[column] = bytes[i];
		line->written |= 1ULL << column;
	}
	return 0;
}

size_t pokes__overlay(const struct pokes *pokes, uint64_t address, uint8_t *bytes, size_t known,
		      size_t size)
{
	const struct line *line = NULL;

	if (!pokes)
		return known;
	for (size_t i = 0; i < size; i++) {
		unsigned int column = (address + i) % LINE_SIZE;

		if (!i || !column)
			line = hash__find(&pokes->lines, (address + i) / LINE_SIZE, 0);
		if (line && line->written >> column & 1)
			bytes[i] = line->bytes[column];
		else if (i >= known)
			return i;
	}
	return size;
}

/* The bits of line @number that stand for bytes in [@start, @end). */
static uint64_t bits_within(uint64_t number, uint64_t start, uint64_t end)
{
	uint64_t first = number * LINE_SIZE, bits = UINT64_MAX;

	if (end <= first || start / LINE_SIZE > number)
		return 0;
	if (start > first)
		bits <<= start - first;
	if (end - first < LINE_SIZE)
		bits &= (1ULL << (end - first)) - 1;
	return bits;
}

/* Returns whether any byte in [@start, @end) was written. With @erase, it forgets them too. */
static bool visit_range(const struct pokes *pokes, uint64_t start, uint64_t end, bool erase)
{
	uint64_t first = start / LINE_SIZE, count = end / LINE_SIZE - first + 1;
	/* Either the range or the set may be huge, so go through the smaller. */
	bool by_slot = count > pokes->lines.capacity, found = false;

	for (uint64_t i = 0; i < min(count, pokes->lines.capacity); i++) {
		uint64_t number = by_slot ? pokes->lines.slots[i].first : first + i;
		struct line *line = by_slot ? pokes->lines.slots[i].value :
					      hash__find(&pokes->lines, number, 0);
		uint64_t bits = line ? line->written & bits_within(number, start, end) : 0;

		found |= bits != 0;
		if (bits && erase)
			line->written &= ~bits;
	}
	return found;
}

bool pokes__touch(const struct pokes *pokes, uint64_t address, size_t size)
{
	return pokes && visit_range(pokes, address, range_end(address, size), false);
}

int pokes__erase(struct pokes **pokes, uint64_t start, uint64_t end)
{
	if (!*pokes || !visit_range(*pokes, start, end, false))
		return 0;
	if (make_private(pokes))
		return -ENOMEM;
	return visit_range(*pokes, start, end, true);
}

struct pokes *pokes__share(struct pokes *pokes)
{
	if (pokes)
		pokes->users++;
	return pokes;
}

void pokes__release(struct pokes *pokes)
{
	if (!pokes || --pokes->users)
		return;
	hash__free(&pokes->lines);
	arena__free(&pokes->arena);
	free(pokes);
}
