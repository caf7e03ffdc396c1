// SPDX-License-Identifier: GPL-2.0-or-later
// A switch that ends in a jump, as Boost's does, and is reached by tail calls.
// build: gcc -O2 $SRC -o $OUT
// calls: - >> generator 1
// calls: generator > walk 1
// calls: walk > walk 14
// calls: walk > emit 7
// calls: main > next 8
// calls: main > consume 8
#include "case.h"
#define RESUME "pop %rcx; jmp *%rcx"
#include "switch.h"
static void *outer, *inner;
LEAF(consume)
KEEP void emit(void) { switch_stack(&inner, outer); }
KEEP void next(void) { switch_stack(&outer, inner); }
KEEP void walk(int n) { if (n) { walk(n - 1); emit(); walk(n - 1); } sink++; }
KEEP void generator(void) { walk(3); for (;;) switch_stack(&inner, outer); }
int main(void) { inner = new_stack(generator); REPEAT(8) { next(); consume(); } return 0; }
