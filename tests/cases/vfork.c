// SPDX-License-Identifier: GPL-2.0-or-later
// The child borrows its parent's stack, and the parent goes on unharmed.
// build: gcc -O2 $SRC -o $OUT
// calls: spawn > in_child 2
// calls: spawn > in_parent 2
// calls: main > after_exec 2
// calls: main > after 1
#include <sys/wait.h>
#include <unistd.h>
#include "case.h"
LEAF(in_child)
LEAF(in_parent)
LEAF(after_exec)
LEAF(after)
KEEP void spawn(char *self)
{
	if (!vfork()) { in_child(); execl(self, self, "again", (char *)0); _exit(1); }
	wait(0);
	in_parent();
	sink++;
}
int main(int argc, char **argv)
{
	if (argc > 1) { after_exec(); return 0; }
	REPEAT(2) spawn(argv[0]);
	after();
	return 0;
}
