// SPDX-License-Identifier: GPL-2.0-or-later
/* As a library, it has two markers. As a program, it works for a while and then loads that. */
#include <dlfcn.h>
#include <stdlib.h>

static volatile long sink;

static void work(long rounds)
{
	for (long i = 0; i < rounds; i++)
		sink++;
}

#ifdef LIBRARY
#include "../../include/perf_db.h"

__attribute__((constructor)) static void mark_twice(void)
{
	perf_db_mark("before");
	work(1000);
	perf_db_mark("after");
}
#else
int main(int argc, char **argv)
{
	if (argc < 3)
		return 2;
	work(strtol(argv[2], NULL, 10));
	return !dlopen(argv[1], RTLD_NOW);
}
#endif
