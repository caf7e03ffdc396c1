// SPDX-License-Identifier: GPL-2.0-or-later
// clang's fenced thunks, and its returns that are jumps.
// build: clang -O2 -mlvi-cfi $SRC -o $OUT
// fixed: compiler
// calls: main > b 2
// calls: tail > b 2
// calls: b > leaf 4
// calls: threaded > leaf 2
// calls: main > threaded 2
// calls: sort >> compare 2
// calls: main > after 1
#include "indirect.h"
