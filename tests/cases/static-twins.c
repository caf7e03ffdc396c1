// SPDX-License-Identifier: GPL-2.0-or-later
// Two static functions of one name, each with a cold part.
// build: gcc -O2 -DOTHER -c $SRC -o other.o; gcc -O2 $SRC other.o -o $OUT
// calls: main > twin 2
// calls: other > twin 3
// calls: twin > rare 5
#include "case.h"
__attribute__((cold)) void rare(void);
void other(void);
KEEP static void twin(int n) { REPEAT(2) if (turn == n) { rare(); sink *= 3; } }
#ifdef OTHER
LEAF(rare)
void other(void) { REPEAT(3) twin(sink & 1); }
#else
int main(void) { REPEAT(2) twin(turn); other(); return 0; }
#endif
