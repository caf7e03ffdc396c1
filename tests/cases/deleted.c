// SPDX-License-Identifier: GPL-2.0-or-later
// The program is gone by the time of the export; the recording must have kept it.
// build: gcc -O2 $SRC -o $OUT
// calls: main > after 1
#include <unistd.h>
#include "case.h"
KEEP void after(void) { sink++; }
int main(int argc, char **argv) { unlink(argv[0]); after(); return argc - 1; }
