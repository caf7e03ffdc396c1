// SPDX-License-Identifier: GPL-2.0-or-later
/* Two threads, each of which sorts its own array of this many numbers. */
#include <pthread.h>
#include <stdlib.h>

static size_t count;

static int compare(const void *left, const void *right)
{
	int a = *(const int *)left, b = *(const int *)right;

	return (a > b) - (a < b);
}

static void *sort(void *unused)
{
	int *numbers = calloc(count, sizeof(*numbers));
	unsigned int seed = 1;

	if (!numbers)
		abort();
	for (size_t i = 0; i < count; i++)
		numbers[i] = rand_r(&seed);
	qsort(numbers, count, sizeof(*numbers), compare);
	free(numbers);
	return unused;
}

int main(int argc, char **argv)
{
	pthread_t other;

	count = argc > 1 ? strtoul(argv[1], NULL, 10) : 1;
	if (pthread_create(&other, NULL, sort, NULL))
		return 1;
	sort(NULL);
	return pthread_join(other, NULL);
}
