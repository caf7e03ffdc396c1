// SPDX-License-Identifier: GPL-2.0-or-later
// A threaded interpreter: handlers tail-call each other through a table, in no fixed order.
// build: gcc -O2 $SRC -o $OUT
// fixed: level
// calls: * > add 1000
// calls: * > twist 1000
// calls: add > leaf 1000
// calls: main > after 1
// depth: 40
#include "case.h"
typedef void handler(const char *next);
extern handler *const table[];
LEAF(leaf)
LEAF(after)
#define NEXT table[(int)*next](next + 1)
KEEP void stop(const char *next) { sink += *next; }
KEEP void add(const char *next) { leaf(); NEXT; }
KEEP void twist(const char *next) { sink ^= 1; NEXT; }
KEEP void skip(const char *next) { sink--; NEXT; }
handler *const table[] = { stop, add, twist, skip };
int main(void)
{
	static char code[3002];
	for (int i = 0; i < 3000; i++)
		code[i] = "\1\1\2\3\2\3\3\2\1"[i % 3 + i / 3 % 3 * 3 * (i < 2997)];
	code[2998] = 2, code[2999] = 3;
	skip(code);
	after();
	return 0;
}
