// SPDX-License-Identifier: GPL-2.0-or-later
/* usage: nested_calls MILLISECONDS. Spends that much CPU time under many different stacks. */
#include <stdlib.h>
#include <time.h>

static unsigned int descend(unsigned int depth);

static unsigned int left(unsigned int depth)
{
	return descend(depth - 1) + 1;
}

static unsigned int right(unsigned int depth)
{
	return descend(depth - 1) * 3;
}

static unsigned int descend(unsigned int depth)
{
	volatile unsigned int sum = 0;

	if (depth)
		return left(depth) + right(depth);
	while (sum < 500)
		sum++;
	return sum;
}

int main(int argc, char **argv)
{
	clock_t end = argc > 1 ? strtol(argv[1], NULL, 10) * (CLOCKS_PER_SEC / 1000) : 0;

	while (clock() < end)
		descend(8);
	return 0;
}
