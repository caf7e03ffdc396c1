// SPDX-License-Identifier: GPL-2.0-or-later
/* Usage: spin MILLISECONDS. Prints its pid, and uses about that much CPU time in spin(). */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static __attribute__((noinline)) void spin(void)
{
	for (int i = 0; i < 1000000; i++)
		asm volatile("");
}

int main(int argc, char **argv)
{
	printf("%d\n", getpid());
	while (argc > 1 && clock() < strtol(argv[1], NULL, 0) * (CLOCKS_PER_SEC / 1000))
		spin();
	return 0;
}
