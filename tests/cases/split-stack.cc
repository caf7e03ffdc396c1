// SPDX-License-Identifier: GPL-2.0-or-later
// A function that gets a new segment of stack is still called once, and exceptions pass through.
// build: g++ -O1 -fsplit-stack -fuse-ld=gold $SRC -o $OUT
// fixed: compiler level link symbols
// calls: main > deep(int, bool) 2
// calls: deep(int, bool) > deep(int, bool) 100
// calls: deep(int, bool) > leaf() 51
// calls: main > after() 1
#include "case.h"
LEAF(leaf)
LEAF(after)
KEEP void fail(void) { throw 1; }
KEEP int deep(int n, bool throws)
{
	volatile char pad[40000];

	pad[0] = 1;
	if (n)
		deep(n - 1, throws);
	else if (throws)
		fail();
	leaf();
	return pad[0];
}
int main(void)
{
	deep(50, false);
	try {
		deep(50, true);
	} catch (int) {
		after();
	}
	return 0;
}
