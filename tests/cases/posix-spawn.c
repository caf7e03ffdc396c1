// SPDX-License-Identifier: GPL-2.0-or-later
// posix_spawn and system clone onto a new stack; an exec that fails changes nothing.
// build: gcc -O2 $SRC -o $OUT
// calls: spawn > in_parent 1
// calls: main > after_exec 1
// calls: main > after 1
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
#include "case.h"
LEAF(in_parent)
LEAF(after_exec)
LEAF(after)
KEEP void failed_exec(void) { execl("/nonexistent", "", (char *)0); sink++; }
KEEP void spawn(char *self)
{
	pid_t child;
	posix_spawn(&child, self, 0, 0, (char *[]){ self, "again", 0 }, 0);
	wait(0);
	sink += system("exit");
	failed_exec();
	in_parent();
	sink++;
}
int main(int argc, char **argv)
{
	if (argc > 1) { after_exec(); return 0; }
	spawn(argv[0]);
	after();
	return 0;
}
