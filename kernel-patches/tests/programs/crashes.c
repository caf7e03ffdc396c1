// SPDX-License-Identifier: GPL-2.0-or-later
/* Makes 1000 calls, reads the clock through the vdso, and stores to address 16 two calls deep. */
#include <time.h>

#include "counted.h"

static __attribute__((noinline)) void store(volatile int *target)
{
	*target = 1;
}

static __attribute__((noinline)) void go_wrong(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
	store((int *)16);
	counted();
}

int main(void)
{
	call_counted(1000);
	go_wrong();
	return 0;
}
