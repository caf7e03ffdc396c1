// SPDX-License-Identifier: GPL-2.0-or-later
// Both take one branch; only an instruction count tells them apart. The ret counts, the call is the caller's.
// build: gcc -O2 -fcf-protection=none $SRC -o $OUT
// fixed: level
// calls: main > big 10
// insns: big 3001
// insns: tiny 1
#include "case.h"
KEEP void big(void) { asm volatile(".rept 3000\n nop\n .endr"); }
KEEP void tiny(void) { asm volatile(""); }
int main(void) { for (volatile int i = 0; i < 10; i++) { big(); tiny(); } return 0; }
