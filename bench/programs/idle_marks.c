// SPDX-License-Identifier: GPL-2.0-or-later
/* usage: idle_marks COUNT. Prints the nanoseconds of an iteration with a mark, and without. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "../../include/perf_db.h"

static double nanoseconds_each(clock_t start, long count)
{
	return (double)(clock() - start) / CLOCKS_PER_SEC * 1e9 / (double)count;
}

int main(int argc, char **argv)
{
	long count = argc > 1 ? strtol(argv[1], NULL, 10) : 1;
	clock_t start = clock();

	for (long i = 0; i < count; i++)
		perf_db_mark("here");
	printf("%f\n", nanoseconds_each(start, count));

	start = clock();
	for (long i = 0; i < count; i++)
		__asm__ volatile("");
	printf("%f\n", nanoseconds_each(start, count));
	return 0;
}
