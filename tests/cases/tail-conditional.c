// SPDX-License-Identifier: GPL-2.0-or-later
// clang makes tail calls with conditional jumps, here to a function that lies just before.
// build: clang -Os $SRC -o $OUT
// fixed: compiler level
// calls: main > choose 10
// calls: choose > rare 5
// calls: choose > usual 5
// flags: rare 6
#include "case.h"
KEEP void rare(void) { sink++; }
KEEP void usual(void) { sink--; }
KEEP void choose(int n) { if (n) rare(); else usual(); }
int main(void) { REPEAT(10) choose(turn & 1); return 0; }
