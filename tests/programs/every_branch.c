// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * What freestanding.c lacks: the rarer branches, what a translator might mistake for one, and
 * markers. It too takes the same path on the CPU and under any engine.
 */
#include "../../include/perf_db.h"

#define KEEP __attribute__((noinline))

void _start(void);

static char from[300], to[300];
static volatile int sink;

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

	switch (i % 9) {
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
		asm volatile("repe cmpsb" : "+S"(source), "+D"(target), "+c"(count) : : "memory");
		break;
	case 2:
		asm volatile("jrcxz 1f\n nop\n1:" : "+c"(count));
		break;
	case 3: /* prefixes */
		asm volatile("test %0, %0\n ds jz 1f\n nop\n1: bnd jnz 2f\n nop\n2:"
			     :
			     : "r"(count));
		break;
	case 4: /* more instructions than a run holds */
		asm volatile(".rept 150\n nop\n .endr");
		break;
	case 5: /* and more bytes */
		asm volatile(".rept 40\n movabs $0x1122334455667788, %%rax\n .endr" : : : "rax");
		break;
	case 6:
		asm volatile("syscall\n pause" : "+a"(number) : : "rcx", "r11");
		break;
	case 7: /* more outcomes than a packet holds */
		for (int j = 0; j < i; j++)
			sink ^= j;
		break;
	default:
		perf_db_mark("step");
	}
}

void _start(void)
{
	for (int i = 0; i < 180; i++)
		step(i);
	asm volatile("syscall" : : "a"(231), "D"(0));
}
