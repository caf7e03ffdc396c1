// SPDX-License-Identifier: GPL-2.0-or-later
/* Calls, recursion, and system calls that work and that fail. Each argument makes it run longer. */

static long system_call(long number, long argument)
{
	long result;

	__asm__ volatile("syscall"
			 : "=a"(result)
			 : "a"(number), "D"(argument)
			 : "rcx", "r11", "memory");
	return result;
}

static long fibonacci(long n)
{
	return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

static __attribute__((used)) void start(long argc)
{
	enum { CLOSE = 3, SCHED_YIELD = 24, CHDIR = 80, EXIT = 60 };

	for (int i = 0; i < 3; i++) {
		system_call(CLOSE, 1000 + fibonacci(argc + 7));
		system_call(SCHED_YIELD, 0);
	}
	system_call(CHDIR, 0);
	system_call(EXIT, 0);
}

__asm__(".globl _start\n"
	".type _start, @function\n"
	"_start: mov (%rsp), %rdi\n"
	"	xor %ebp, %ebp\n"
	"	call start\n"
	"	hlt\n"
	".size _start, . - _start\n");
