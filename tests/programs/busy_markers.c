// SPDX-License-Identifier: GPL-2.0-or-later
/* Two threads that sort numbers, and set a marker after each round. */
#include <pthread.h>
#include <stdlib.h>

#include "../../include/perf_db.h"

#define ROUNDS 300
#define NUMBERS 200

static int compare(const void *a, const void *b)
{
	return *(const int *)a - *(const int *)b;
}

static void *sort_numbers(void *seed)
{
	int numbers[NUMBERS];

	for (int round = 0; round < ROUNDS; round++) {
		for (int i = 0; i < NUMBERS; i++)
			numbers[i] = rand_r(seed) % 1000;
		qsort(numbers, NUMBERS, sizeof(*numbers), compare);
		perf_db_mark("sorted");
	}
	return NULL;
}

int main(void)
{
	unsigned int seeds[] = { 1, 2 };
	pthread_t thread;

	if (pthread_create(&thread, NULL, sort_numbers, &seeds[0]))
		return 1;
	sort_numbers(&seeds[1]);
	return pthread_join(thread, NULL);
}
