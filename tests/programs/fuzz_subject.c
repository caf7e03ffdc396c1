// SPDX-License-Identifier: GPL-2.0-or-later
/* Small enough for a fuzzer to mutate its whole trace, with a branch of each kind. No libc. */
#ifndef ROUNDS
#define ROUNDS 12
#endif
#define KEEP __attribute__((noipa))

static volatile int sink;
static void *way_out[5];

KEEP static int depth(int n)
{
	return n ? depth(n - 1) + sink + 1 : 0;
}

KEEP static int hop(int (*target)(int), int n)
{
	return target(n);
}

KEEP static void leave(void)
{
	__builtin_longjmp(way_out, 1);
}

KEEP static void system_call(long number)
{
	asm volatile("syscall" : "+a"(number) : "D"(0) : "rcx", "r11", "memory");
}

void _start(void)
{
	const long get_pid = 39, exit_group = 231;

	for (int i = 0; i < ROUNDS; i++)
		sink = hop(depth, i % 4) & 1;
	if (!__builtin_setjmp(way_out))
		leave();
	system_call(get_pid);
	system_call(exit_group);
}
