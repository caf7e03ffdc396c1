// SPDX-License-Identifier: GPL-2.0-or-later
// The calls that are open when the program dies never return.
// build: gcc -O2 $SRC -o $OUT
// status: 137
// calls: main > a 1
// calls: a > b 1
// flags: b 2
#include <signal.h>
#include <stdlib.h>
#include "case.h"
KEEP void handler(int number) { sink += number; raise(SIGKILL); }
KEEP void b(void) { abort(); }
KEEP void a(void) { b(); sink++; }
int main(void) { signal(SIGABRT, handler); a(); return 0; }
