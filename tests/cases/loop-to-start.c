// SPDX-License-Identifier: GPL-2.0-or-later
// A loop whose head is the function's first instruction is no call; a jump table is none either.
// build: gcc -O2 -fcf-protection=none $SRC -o $OUT
// calls: main > drain 1
// calls: main > pick 6
// calls: pick > leaf 2
#include "case.h"
LEAF(leaf)
KEEP void drain(void) { while (--sink > 0); }
KEEP void pick(int n)
{
	switch (n) {
	case 0: sink += 3; break;
	case 1: leaf(); break;
	case 2: sink ^= 9; break;
	case 3: sink *= 7; leaf(); break;
	case 4: sink <<= 1; break;
	}
}
int main(void) { sink = 100; drain(); REPEAT(6) pick(turn); return 0; }
