// SPDX-License-Identifier: GPL-2.0-or-later
// gcc's thunks, for tail calls and computed gotos too.
// build: gcc -O2 -fcf-protection=none -mindirect-branch=thunk -mfunction-return=thunk -fno-plt $SRC -o $OUT
// fixed: compiler
// calls: main > b 2
// calls: tail > b 2
// calls: b > leaf 4
// calls: threaded > leaf 2
// calls: main > threaded 2
// calls: sort >> compare 2
// calls: main > after 1
#include "indirect.h"
