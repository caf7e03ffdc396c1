// SPDX-License-Identifier: GPL-2.0-or-later
/* usage: fixed_work TURNS BEFORE AFTER. Times a loop between two shell commands. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

int main(int argc, char **argv)
{
	struct timespec start, end;
	unsigned long state = 1;

	if (argc != 4 || system(argv[2]))
		return 1;
	clock_gettime(CLOCK_MONOTONIC, &start);
	for (long turns = strtol(argv[1], NULL, 10); turns > 0; turns--) {
		state = state * 6364136223846793005UL + 1;
		__asm__ volatile("" : "+r"(state));
	}
	clock_gettime(CLOCK_MONOTONIC, &end);
	printf("%.9f\n",
	       (double)(end.tv_sec - start.tv_sec) + (double)(end.tv_nsec - start.tv_nsec) / 1e9);
	fflush(stdout);
	return system(argv[3]) != 0;
}
