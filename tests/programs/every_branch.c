// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Every kind of branch, and what a translator might mistake for one. It has no
 * libc and no input, so it takes the same path on the CPU and under any engine.
 */
#include "../../include/perf_db.h"

#define KEEP __attribute__((noinline))

void _start(void);

static char from[300], to[300];
static volatile int sink;
static int shared;

KEEP static int fibonacci(int n)
{
	return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

static int (*volatile pointer)(int) = fibonacci;

KEEP static int hop(int n)
{
	return pointer(n + 1);
}

KEEP static void step(int i)
{
	char *source = from, *target = to;
	long count = i % 5, number = 39; /* getpid */

	switch (i % 12) {
	case 0:
		sink += pointer(3) + hop(i % 7);
		/* A call that only reads the ip, and a return that matches no call. */
		asm volatile(
			"call 1f\n1: pop %%rax\n lea 2f(%%rip), %%rax\n push %%rax\n ret\n nop\n2:"
			:
			:
			: "rax", "memory");
		break;
	case 1:
		asm volatile("rep movsb" : "+S"(source), "+D"(target), "+c"(count) : : "memory");
		break;
	case 2:
		asm volatile("repe cmpsb" : "+S"(source), "+D"(target), "+c"(count) : : "memory");
		break;
	case 3:
		__sync_bool_compare_and_swap(&shared, i & 1, i & 3);
		break;
	case 4:
		asm volatile("inc %0\n1: loop 1b\n jrcxz 2f\n nop\n2:" : "+c"(count));
		break;
	case 5: /* conditions that fold to constants */
		asm volatile("xor %%eax, %%eax\n jz 1f\n nop\n1: jnz 2f\n nop\n2:" : : : "eax");
		break;
	case 6: /* prefixes */
		asm volatile("test %0, %0\n ds jz 1f\n nop\n1: bnd jnz 2f\n nop\n2:"
			     :
			     : "r"(count));
		break;
	case 7: /* more instructions than a run holds */
		asm volatile(".rept 150\n nop\n .endr");
		break;
	case 8: /* and more bytes */
		asm volatile(".rept 40\n movabs $0x1122334455667788, %%rax\n .endr" : : : "rax");
		break;
	case 9:
		asm volatile("syscall\n pause" : "+a"(number) : : "rcx", "r11");
		break;
	case 10: /* more outcomes than a packet holds */
		for (int j = 0; j < i; j++)
			sink ^= j;
		break;
	default:
		perf_db_mark("step");
	}
}

void _start(void)
{
	for (int i = 0; i < 240; i++)
		step(i);
	asm volatile("syscall" : : "a"(231), "D"(0));
}
