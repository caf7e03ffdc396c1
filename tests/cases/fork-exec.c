// SPDX-License-Identifier: GPL-2.0-or-later
// A forked child starts with its parent's stack; exec starts a new one.
// build: gcc -O2 $SRC -o $OUT
// calls: spawn > in_child 1
// calls: main > after_exec 1
// calls: main > after 1
#include <sys/wait.h>
#include <unistd.h>
#include "case.h"
KEEP void in_child(void) { sink++; }
KEEP void after_exec(void) { sink++; }
KEEP void after(void) { sink++; }
KEEP void spawn(char *self)
{
	if (!fork()) { in_child(); execl(self, self, "again", (char *)0); _exit(1); }
	wait(0);
	sink++;
}
int main(int argc, char **argv)
{
	if (argc > 1) { after_exec(); return 0; }
	spawn(argv[0]);
	after();
	return 0;
}
