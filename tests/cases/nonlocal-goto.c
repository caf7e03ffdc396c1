// SPDX-License-Identifier: GPL-2.0-or-later
// A nested function leaves through a label of its parent.
// build: gcc -O2 $SRC -o $OUT -z execstack
// fixed: compiler
// calls: main > search 5
// calls: search > walk 5
// calls: search > after 5
#include "case.h"
LEAF(after)
KEEP void walk(void (*visit)(void)) { visit(); sink++; }
KEEP void search(void)
{
	__label__ found;
	void visit(void) { goto found; }
	walk(visit);
	sink++;
found:
	after();
	sink++;
}
int main(void) { REPEAT(5) search(); return 0; }
