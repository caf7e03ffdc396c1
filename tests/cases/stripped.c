// SPDX-License-Identifier: GPL-2.0-or-later
// Without symbols, .eh_frame still says where each function starts and ends.
// build: gcc -O2 $SRC -o $OUT
// strip: yes
// calls: main > a 1
// calls: a > leaf 50
// calls: a > b 1
// calls: b > leaf 1
#include "case.h"
KEEP void leaf(void) { sink++; }
KEEP void b(void) { leaf(); sink++; }
KEEP void a(int n) { for (int i = 0; i < n; i++) if (i & 1) leaf(); b(); }
int main(void) { a(100); return 0; }
