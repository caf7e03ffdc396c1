// SPDX-License-Identifier: GPL-2.0-or-later
// With symbols but no call frame information.
// build: gcc -O2 -fno-asynchronous-unwind-tables $SRC -o $OUT
// fixed: symbols
// calls: main > b 2
// calls: tail > b 2
// calls: b > leaf 4
// calls: threaded > leaf 2
// calls: main > after 1
#include "indirect.h"
