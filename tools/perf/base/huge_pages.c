// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/huge_pages.h"

#include <stdlib.h>
#include <sys/mman.h>

void *huge_pages__alloc(size_t size)
{
	void *block;

	if (size < HUGE_PAGE_SIZE)
		return malloc(size);
	if (posix_memalign(&block, HUGE_PAGE_SIZE, size))
		return NULL;
	madvise(block, size & -HUGE_PAGE_SIZE, MADV_HUGEPAGE);
	return block;
}
