// SPDX-License-Identifier: GPL-2.0-or-later
// build: gcc -O2 $SRC -o $OUT
// calls: main > a 1
// calls: a > b 1
// calls: b > c 1
// calls: main > after 1
#include "case.h"
KEEP void c(void) { sink++; }
KEEP void b(void) { sink++; c(); }
KEEP void a(void) { sink++; b(); }
KEEP void after(void) { sink++; }
int main(void) { a(); after(); return 0; }
