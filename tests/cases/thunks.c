// SPDX-License-Identifier: GPL-2.0-or-later
// build: gcc -O2 -fcf-protection=none -mindirect-branch=thunk -mfunction-return=thunk $SRC -o $OUT
// fixed: compiler
// calls: main > a 1
// calls: main > b 2
// calls: a > leaf 1
// calls: b > leaf 2
// calls: main > after 1
#include "case.h"
KEEP void leaf(void) { sink++; }
KEEP void a(void) { leaf(); sink++; }
KEEP void b(void) { leaf(); sink++; }
KEEP void after(void) { sink++; }
void (*volatile pointer)(void) = b;
int main(void) { a(); pointer(); pointer(); after(); return 0; }
