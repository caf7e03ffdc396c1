// SPDX-License-Identifier: GPL-2.0-or-later
// Lazy binding and an ifunc: neither the stub nor the resolver is the target's parent.
// build: gcc -O2 -DLIB -shared -fPIC $SRC -o libcase.so; gcc -O2 $SRC -o $OUT $PWD/libcase.so -Wl,-z,lazy
// fixed: link
// calls: main > in_library 3
// calls: main > chosen 2
#include "case.h"
#ifdef LIB
KEEP void in_library(void) { sink++; }
KEEP static void chosen(void) { sink++; }
static void *resolve(void) { return chosen; }
void indirect(void) __attribute__((ifunc("resolve")));
#else
void in_library(void), indirect(void);
int main(void) { in_library(); in_library(); in_library(); indirect(); indirect(); return 0; }
#endif
