// SPDX-License-Identifier: GPL-2.0-or-later
// getcontext and setcontext as setjmp and longjmp: no new stack.
// build: gcc -O2 $SRC -o $OUT
// calls: main > a 20
// calls: a > b 20
// calls: main > after 1
// flags: a 2
#include <ucontext.h>
#include "case.h"
static ucontext_t again;
static volatile int turns;
LEAF(after)
KEEP void b(void) { setcontext(&again); sink++; }
KEEP void a(void) { b(); sink++; }
int main(void) { getcontext(&again); if (turns++ < 20) a(); after(); return 0; }
