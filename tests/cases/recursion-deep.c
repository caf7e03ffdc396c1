// SPDX-License-Identifier: GPL-2.0-or-later
// build: gcc -O2 $SRC -o $OUT
// calls: main > down 1
// calls: down > down 20000
// calls: main > after 1
#include "case.h"
LEAF(after)
KEEP void down(int n) { if (n) down(n - 1); sink++; }
int main(void) { down(20000); after(); return 0; }
