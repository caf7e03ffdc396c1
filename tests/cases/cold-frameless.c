// SPDX-License-Identifier: GPL-2.0-or-later
// Cold parts of a function with no frame: one jumps back, one returns, one makes a call.
// build: gcc -O2 $SRC -o $OUT
// calls: main > back 4
// calls: main > away 4
// calls: away > rare 2
// calls: main > after 1
// flags: back 0
#include "case.h"
LEAF(after)
KEEP __attribute__((cold)) void rare(void) { sink++; }
KEEP void back(int n)
{
	if (n) {
#ifndef __clang__
unusual: __attribute__((cold, unused));
#endif
		sink *= 3;
	}
	sink++; sink ^= n; sink += 7; sink |= 1;
}
KEEP void away(int n) { if (n) { rare(); sink *= 3; } }
int main(void) { REPEAT(4) { back(turn & 1); away(turn & 1); } after(); return 0; }
