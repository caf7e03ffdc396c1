// SPDX-License-Identifier: GPL-2.0-or-later
// The compiler moves part of f into f.cold; it is still f.
// build: gcc -O2 $SRC -o $OUT
// calls: main > f 1
// calls: f > hot 6
// calls: f > rare 3
#include "case.h"
KEEP __attribute__((cold)) void rare(void) { sink++; }
KEEP void hot(void) { sink++; }
KEEP void f(int n)
{
	for (int i = 0; i < n; i++) {
		if (i & 1) { rare(); sink += i; sink *= 3; }
		hot();
	}
	sink++;
}
int main(void) { f(6); return 0; }
