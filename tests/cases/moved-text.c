// SPDX-License-Identifier: GPL-2.0-or-later
// Text that is copied to anonymous memory at its own address keeps its names.
// build: gcc -O2 -fno-toplevel-reorder $SRC -o $OUT
// calls: main > outer 2
// calls: outer > inner 10
// fixed: compiler level link symbols
#define _GNU_SOURCE
#include <string.h>
#include <sys/mman.h>

#include "case.h"

#define PAGE 4096
#define MOVED __attribute__((section("moved")))

extern char __start_moved[];

KEEP MOVED __attribute__((aligned(PAGE))) void inner(void)
{
	sink++;
}

KEEP MOVED void outer(void)
{
	for (volatile int i = 0; i < 5; i++)
		inner();
}

KEEP MOVED __attribute__((aligned(PAGE))) void next_page(void)
{
}

static inline __attribute__((always_inline)) void move_page(void)
{
	char *copy = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	memcpy(copy, __start_moved, PAGE);
	mprotect(copy, PAGE, PROT_READ | PROT_EXEC);
	mremap(copy, PAGE, PAGE, MREMAP_MAYMOVE | MREMAP_FIXED, __start_moved);
}

int main(void)
{
	outer();
	move_page();
	outer();
	return 0;
}
