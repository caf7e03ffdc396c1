// SPDX-License-Identifier: GPL-2.0-or-later
/* Inlined functions with counts that follow from the source. Tests find lines by their comments. */
#include <stdlib.h>

#define INLINED static inline __attribute__((always_inline))

volatile long sink, rounds = 10;

__attribute__((noinline)) void real(void)
{
	sink++;
}

INLINED void leaf(void)
{
	sink += 3; /* leaf */
}

INLINED void middle(void)
{
	leaf(); /* leaf in middle */
	real(); /* real in middle */
	sink += atoi(getenv("NO_SUCH_VARIABLE") ?: "1");
}

__attribute__((noinline)) void outer(void)
{
	for (volatile int i = 0; i < rounds; i++)
		middle(); /* middle in outer */
	leaf(); /* leaf in outer */
	real();
}

int main(void)
{
	outer();
	outer();
	return 0;
}
