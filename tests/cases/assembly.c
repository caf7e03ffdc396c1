// SPDX-License-Identifier: GPL-2.0-or-later
// Hand-written idioms: a call that reads rip, a return as a jump, data after a call, falling through.
// build: gcc -O2 $SRC -o $OUT
// fixed: symbols
// calls: main > reads_rip 3
// calls: main > pushes_target 3
// calls: pushes_target > target 3
// calls: main > has_data 3
// calls: has_data > skips_data 3
// calls: has_data > leaf 3
// calls: main > falls 3
// calls: falls > fallen_into 3
// calls: fallen_into > leaf 3
// calls: main > after 3
#include "case.h"
LEAF(leaf)
LEAF(target)
LEAF(after)
#define FUNCTION(name, code) void name(void); \
	asm(".text\n.globl " #name "\n.type " #name ", @function\n" #name ":" code "\n.size " #name ", . - " #name);
FUNCTION(reads_rip, "call 1f; 1: pop %rax; ret")
FUNCTION(pushes_target, "lea target(%rip), %rax; push %rax; ret")
FUNCTION(skips_data, "addq $4, (%rsp); ret")
FUNCTION(has_data, "push %rbx; call skips_data; .long 0; call leaf; pop %rbx; ret")
FUNCTION(falls, "nop")
FUNCTION(fallen_into, "push %rbx; call leaf; pop %rbx; ret")
int main(void) { REPEAT(3) { reads_rip(); pushes_target(); has_data(); falls(); after(); } return 0; }
