// SPDX-License-Identifier: GPL-2.0-or-later
// A function that tail-calls itself through a pointer.
// build: gcc -O2 $SRC -o $OUT
// fixed: level
// calls: main > again 1
// calls: again > again 500
// depth: 40
#include "case.h"
void again(int n);
void (*volatile pointer)(int) = again;
KEEP void again(int n) { if (n) pointer(n - 1); }
int main(void) { again(500); return 0; }
