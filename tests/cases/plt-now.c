// SPDX-License-Identifier: GPL-2.0-or-later
// Entries that are bound at the start.
// build: F="-Wl,-z,now"; gcc -O2 $F -DLIB -shared -fPIC $SRC -o libcase.so; gcc -O2 $F $SRC -o $OUT $PWD/libcase.so
// fixed: link
// calls: main > in_library 4
// calls: main > chosen 2
// calls: main > local_choice 2
// calls: tail > tail_in_library 2
// calls: tail_in_library > callback 2
// calls: main > after 1
#include "library.h"
