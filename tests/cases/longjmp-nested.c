// SPDX-License-Identifier: GPL-2.0-or-later
// An interpreter's protected calls: errors that are caught, and thrown on to the next level.
// build: gcc -O2 $SRC -o $OUT
// calls: main > protect 20
// calls: body > protect 60
// calls: protect > body 80
// calls: protect > cleanup 80
// calls: body > fail 80
// calls: main > after 20
// doubts: unhinted
#include <setjmp.h>
#include "case.h"
static jmp_buf *innermost;
void body(int n);
LEAF(cleanup)
LEAF(after)
KEEP void fail(void) { _longjmp(*innermost, 1); }
KEEP void protect(int n)
{
	jmp_buf here, *outer = innermost;
	innermost = &here;
	if (!_setjmp(here))
		body(n);
	cleanup();
	innermost = outer;
}
KEEP void body(int n) { if (n) protect(n - 1); fail(); sink++; }
int main(void) { REPEAT(20) { protect(3); after(); } return 0; }
