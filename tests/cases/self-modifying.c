// SPDX-License-Identifier: GPL-2.0-or-later
// A program patches its own text.
// build: gcc -O2 $SRC -o $OUT
// fixed: symbols
// calls: main > patched 4
// calls: patched > leaf 2
#include <string.h>
#include <sys/mman.h>
#include "case.h"
LEAF(leaf)
extern char code[] asm("patched");
void patched(void);
asm(".text\n.balign 16\n.globl patched\n.type patched, @function\n"
    "patched: ret; call leaf; pop %rbx; ret\n.size patched, . - patched");
int main(void)
{
	mprotect((void *)((long)code & -4096), 4096, PROT_READ | PROT_WRITE | PROT_EXEC);
	REPEAT(2) patched();
	*(volatile char *)code = 0x53; /* push %rbx */
	REPEAT(2) patched();
	return 0;
}
