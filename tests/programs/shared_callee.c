// SPDX-License-Identifier: GPL-2.0-or-later
/* Inlined functions that share a callee, and give it very different work. See test_inline_calls.py. */
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

#define REAL __attribute__((noipa))
#ifdef NO_INLINING
#define INLINED static REAL
#else
#define INLINED static inline __attribute__((always_inline))
#endif

#ifndef HEAVY_ROUNDS
#define HEAVY_ROUNDS 10000
#endif

static volatile int sink;
static jmp_buf escape;
static ucontext_t scheduler, coroutine;
static char text[4096], coroutine_stack[1 << 16];

REAL void work(int rounds)
{
	while (rounds--)
		sink++;
}

REAL void forward(int rounds)
{
	work(rounds); /* a tail call */
}

REAL void work_and_jump(int rounds)
{
	work(rounds);
	longjmp(escape, 1);
}

REAL void work_and_yield(int rounds)
{
	work(rounds);
	swapcontext(&coroutine, &scheduler);
	work(rounds);
}

REAL void work_or_exit(int rounds)
{
	work(rounds);
	if (rounds > 1)
		exit(0);
}

#define PAIR(name, callee, few, many)   \
	INLINED void light_##name(void) \
	{                               \
		callee(few);            \
		sink++;                 \
	}                               \
	INLINED void heavy_##name(void) \
	{                               \
		callee(many);           \
		sink++;                 \
	}
#define MEASURE(size) (sink = strnlen(text, size))

PAIR(plain, work, 1, HEAVY_ROUNDS)
PAIR(short, forward, 1, 9)
PAIR(stub, MEASURE, 1, 300)
PAIR(jump, work_and_jump, 2, 3000)
PAIR(yield, work_and_yield, 3, 2000)
PAIR(exit, work_or_exit, 1, 5000)

/* Short and always the same, so the export remembers it whole. */
REAL void repeated(void)
{
	light_short();
	heavy_short();
	light_stub();
	heavy_stub();
}

REAL void descend(int depth);

INLINED void go_left(int depth)
{
	descend(depth - 1);
	sink++;
}

INLINED void go_right(int depth)
{
	descend(depth / 2);
	sink++;
}

REAL void descend(int depth)
{
	if (!depth)
		return;
	go_left(depth);
	go_right(depth);
}

REAL void request(int both)
{
	light_plain();
	for (int i = 0; i < both; i++)
		heavy_plain();
}

REAL void jumps(void)
{
	if (!setjmp(escape))
		light_jump();
	if (!setjmp(escape))
		heavy_jump();
}

REAL void yields(void)
{
	light_yield();
	heavy_yield();
}

REAL void exits(void)
{
	light_exit();
	heavy_exit();
}

int main(void)
{
	memset(text, 'x', sizeof(text));
	request(1);
	request(3);
	for (int i = 0; i < 500; i++)
		repeated();
	descend(8);
	jumps();
	getcontext(&coroutine);
	coroutine.uc_stack = (stack_t){ .ss_sp = coroutine_stack,
					.ss_size = sizeof(coroutine_stack) };
	coroutine.uc_link = &scheduler;
	makecontext(&coroutine, yields, 0);
	for (int i = 0; i < 3; i++) {
		swapcontext(&scheduler, &coroutine);
		work(20000);
	}
	exits();
}
