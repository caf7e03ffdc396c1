// SPDX-License-Identifier: GPL-2.0-or-later
// Generated code with no name calls back, is overwritten, and ends in a tail call.
// build: gcc -O2 $SRC -o $OUT
// calls: enter >> first 3
// calls: enter >> second 3
// calls: main > enter 6
// calls: main > after 1
#include <string.h>
#include <sys/mman.h>
#include "case.h"
LEAF(first)
LEAF(second)
LEAF(after)
KEEP void enter(void *code, void (*callback)(void)) { ((void (*)(void (*)(void)))code)(callback); sink++; }
int main(void)
{
	void *code = mmap(0, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	REPEAT(3) {
		memcpy(code, "\x53\xff\xd7\x5b\xc3", 5); /* push %rbx; call *%rdi; pop %rbx; ret */
		enter(code, first);
		memcpy(code, "\x90\x90\xff\xe7", 4); /* nop; nop; jmp *%rdi */
		enter(code, second);
	}
	after();
	return 0;
}
