// SPDX-License-Identifier: GPL-2.0-or-later
// Tail calls through lazy entries; without PIE, a function's address is its entry.
// build: F="-Wl,-z,lazy"; gcc -O2 $F -DLIB -shared -fPIC $SRC -o libcase.so; gcc -O2 $F $SRC -o $OUT $PWD/libcase.so -fno-pie -no-pie
// fixed: link
// calls: main > in_library 4
// calls: main > chosen 2
// calls: main > local_choice 2
// calls: tail > tail_in_library 2
// calls: tail_in_library > callback 2
// calls: main > after 1
#include "library.h"
