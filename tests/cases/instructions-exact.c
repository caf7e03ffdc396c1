// SPDX-License-Identifier: GPL-2.0-or-later
// Branches not taken, rep, system calls and callees all count as they should.
// build: gcc -O2 $SRC -o $OUT
// fixed: symbols
// insns: untaken 102
// insns: repeats 4
// insns: calls_kernel 4
// insns: counts_down 22
// insns: nests 105
#define FUNCTION(name, code) void name(void); \
	asm(".text\n.globl " #name "\n.type " #name ", @function\n" #name ":" code "\n.size " #name ", . - " #name);
FUNCTION(untaken, "xor %eax, %eax; .rept 100; jnz 1f; .endr; 1: ret")
FUNCTION(repeats, "lea -100(%rsp), %rdi; mov $50, %ecx; rep stosb; ret")
FUNCTION(calls_kernel, "mov $39, %eax; syscall; nop; ret")
FUNCTION(counts_down, "mov $20, %ecx; 1: loop 1b; ret")
FUNCTION(nests, "nop; call untaken; ret")
int main(void) { for (int i = 0; i < 3; i++) { repeats(); calls_kernel(); counts_down(); nests(); } return 0; }
