// SPDX-License-Identifier: GPL-2.0-or-later
/* Usage: aborts WORD... Passes each to aborted(), where a uprobe takes it as transaction flags. */
#include <stdlib.h>

static __attribute__((noinline)) void aborted(unsigned long word)
{
	asm volatile("" : : "r"(word));
}

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++)
		aborted(strtoul(argv[i], NULL, 0));
	return 0;
}
