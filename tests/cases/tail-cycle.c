// SPDX-License-Identifier: GPL-2.0-or-later
// A cycle of tail calls uses no stack, so the tree must not grow with it.
// build: gcc -O2 $SRC -o $OUT
// fixed: level
// calls: * > pong 500
// calls: main > after 1
// depth: 40
#include "case.h"
void pong(int n);
KEEP void ping(int n) { if (n) pong(n - 1); }
KEEP void pong(int n) { if (n) ping(n - 1); }
KEEP void after(void) { sink++; }
int main(void) { ping(1000); after(); return 0; }
