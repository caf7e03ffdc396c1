// SPDX-License-Identifier: GPL-2.0-or-later
// In a cycle of three, each call is still the child of the function that jumped.
// build: gcc -O2 $SRC -o $OUT
// fixed: level
// calls: main > a 1
// calls: c > a 100
// calls: a > b 100
// calls: b > c 100
// calls: b > leaf 100
// calls: a > last 1
// flags: b 6
// depth: 40
#include "case.h"
void a(int n);
LEAF(leaf)
LEAF(last)
KEEP void c(int n) { sink++; a(n - 1); }
KEEP void b(int n) { leaf(); c(n); }
KEEP void a(int n) { if (n) b(n); else last(); }
int main(void) { a(100); return 0; }
