// SPDX-License-Identifier: GPL-2.0-or-later
// A tail call to a cold function looks much like a jump to a cold part.
// build: gcc -O2 $SRC -o $OUT
// calls: main > f 4
// calls: f > rare 2
// calls: rare > leaf 2
#include "case.h"
void rare(void);
LEAF(leaf)
KEEP void f(int n) { if (n) rare(); else sink++; }
KEEP __attribute__((cold)) void rare(void) { leaf(); sink++; }
int main(void) { REPEAT(4) f(turn & 1); return 0; }
