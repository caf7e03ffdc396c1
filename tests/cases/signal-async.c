// SPDX-License-Identifier: GPL-2.0-or-later
// Timer signals arrive anywhere: in a leaf, in a stub, between a call and its target.
// build: gcc -O2 $SRC -o $OUT
// calls: main > spin 1
// calls: spin >> handler 6
// calls: handler > note 6
// calls: main > after 1
// depth: 40
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>
#include "case.h"
static volatile int armed, handled;
LEAF(note)
LEAF(after)
KEEP int leaf(void) { return rand(); }
KEEP void handler(int number) { note(); handled += number == SIGALRM; armed = 0; }
KEEP void spin(void)
{
	while (handled < 6) {
		armed = 1;
		ualarm(50, 0);
		while (armed)
			sink += leaf();
	}
}
int main(void) { signal(SIGALRM, handler); spin(); after(); return 0; }
