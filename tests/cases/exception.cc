// SPDX-License-Identifier: GPL-2.0-or-later
// build: g++ -O2 $SRC -o $OUT
// fixed: level
// calls: main > a 3
// calls: a > b 3
// calls: a > cleanup 3
// calls: main > after 3
#include "case.h"
extern "C" {
KEEP void cleanup() { sink++; }
KEEP void after() { sink++; }
struct Guard { ~Guard() { cleanup(); } };
KEEP void b() { throw 1; }
KEEP void a() { Guard guard; b(); sink++; }
}
int main()
{
	for (volatile int i = 0; i < 3; i++) {
		try { a(); } catch (int) {}
		after();
	}
}
