// SPDX-License-Identifier: GPL-2.0-or-later
// A handler forks, and both processes return from it.
// build: gcc -O2 $SRC -o $OUT
// calls: a > after 2
// calls: handler > note 2
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>
#include "case.h"
LEAF(note)
LEAF(after)
KEEP void handler(int number) { if (fork()) wait(0); note(); sink += number; }
KEEP void a(void) { raise(SIGUSR1); after(); sink++; }
int main(void) { signal(SIGUSR1, handler); a(); return 0; }
