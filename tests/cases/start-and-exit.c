// SPDX-License-Identifier: GPL-2.0-or-later
// Before main and after it.
// build: gcc -O2 $SRC -o $OUT
// calls: - >> early 1
// calls: quit >> at_exit 1
// calls: quit >> late 1
// calls: main > quit 1
#include <stdlib.h>
#include "case.h"
KEEP __attribute__((constructor)) void early(void) { sink++; }
KEEP __attribute__((destructor)) void late(void) { sink++; }
LEAF(at_exit)
KEEP void quit(void) { exit(0); }
int main(void) { atexit(at_exit); quit(); }
