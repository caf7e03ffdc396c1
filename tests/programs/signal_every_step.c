// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Sends SIGUSR1 at each instruction of the software engine's translated code, and of its way
 * in and out, the first time that the program gets there.
 *
 *	signal_every_step PROGRAM			writes its registers after each step
 *	signal_every_step -e START END perf-db record ...	does the above
 *
 * START and END are the offsets of the engine's assembly code in its file. The engine's C code
 * would take too long to step through, so it runs to a breakpoint at START, cache_run(). The program must
 * stop itself with SIGSTOP when it is ready.
 */
#include <search.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#include "engine/core/state.h"

/* A prime, so that in time it hits each call and return. */
#define STEPS_PER_TIME 53
/* Enough to reach all of it. From then on, stepping starts in the cache, which is quicker. */
#define ENTRIES_THROUGH_ASSEMBLY 150
#define PUSHF 0x9c
#define INT3 0xcc

struct range {
	unsigned long start, end;
};

static pid_t program;
static struct user_regs_struct registers;
static struct range assembly, cache;
static unsigned long thread; /* the address of the engine's struct thread */

static bool holds(struct range range, unsigned long address)
{
	return address >= range.start && address < range.end;
}

/* Returns the signal that has stopped the program next, or 0 at its end. */
static int resume(int how, long signal)
{
	int status;

	ptrace(how, program, NULL, signal);
	if (waitpid(program, &status, 0) < 0 || !WIFSTOPPED(status))
		return 0;
	ptrace(PTRACE_GETREGS, program, NULL, &registers);
	return WSTOPSIG(status);
}

static long peek(unsigned long address)
{
	return ptrace(PTRACE_PEEKDATA, program, address, NULL);
}

static void write_each_state(void)
{
	while (resume(PTRACE_SINGLESTEP, 0))
		fwrite(&registers, sizeof(registers), 1, stdout);
}

static void find_engine(void)
{
	unsigned long base = 0, start, end;
	char path[64], line[4096], access[5];
	FILE *maps;

	snprintf(path, sizeof(path), "/proc/%d/maps", program);
	maps = fopen(path, "r");
	while (fgets(line, sizeof(line), maps)) {
		if (sscanf(line, "%lx-%lx %4s", &start, &end, access) != 3)
			abort();
		if (!base && strstr(line, "perf-db-engine"))
			base = start;
		if (!strcmp(access, "rwxp") && end - start > cache.end - cache.start)
			cache = (struct range){ start, end };
	}
	fclose(maps);
	assembly.start += base;
	assembly.end += base;
}

/* The kernel loses track of whose trap flag it is when it steps over pushf and popf. */
static int step(void)
{
	bool pushes_flags = (unsigned char)peek(registers.rip) == PUSHF;
	int signal = resume(PTRACE_SINGLESTEP, 0);

	if (pushes_flags)
		ptrace(PTRACE_POKEDATA, program, registers.rsp, peek(registers.rsp) & ~FLAG_TRAP);
	return signal;
}

static bool run_to_breakpoint(unsigned long address, int signal)
{
	long code = peek(address);

	registers.eflags &= ~FLAG_TRAP;
	ptrace(PTRACE_SETREGS, program, NULL, &registers);
	ptrace(PTRACE_POKEDATA, program, address, (code & ~0xffL) | INT3);
	do
		signal = resume(PTRACE_CONT, signal == SIGSTOP ? 0 : signal);
	while (signal && signal != SIGTRAP);
	ptrace(PTRACE_POKEDATA, program, address, code);
	registers.rip--;
	ptrace(PTRACE_SETREGS, program, NULL, &registers);
	return signal;
}

static int compare(const void *a, const void *b)
{
	return (a > b) - (a < b);
}

static bool is_new(unsigned long address)
{
	static void *seen;

	return !tfind((void *)address, &seen, compare) && tsearch((void *)address, &seen, compare);
}

/* Has the next call or return log the time, which would otherwise take many rounds. */
static void make_time_due(void)
{
	unsigned long slot = thread + offsetof(struct thread, slots.time_due);
	uint32_t due = ~(peek(thread + offsetof(struct thread, cursor)) - 1);

	ptrace(PTRACE_POKEDATA, program, slot, (peek(slot) & ~0xffffffffL) | due);
}

/* Returns the signal to go on with, or 0. */
static int step_to_new_place(void)
{
	static unsigned int steps;

	while (holds(cache, registers.rip) || holds(assembly, registers.rip)) {
		int signal;

		if (is_new(registers.rip))
			return SIGUSR1;
		if (++steps % STEPS_PER_TIME == 0)
			make_time_due();
		signal = step();
		if (signal != SIGTRAP)
			return signal;
	}
	return 0;
}

static void send_signals(void)
{
	unsigned long trampoline;
	int signal = 0;

	for (int i = 0; i < ENTRIES_THROUGH_ASSEMBLY; i++) {
		if (!run_to_breakpoint(assembly.start, signal))
			return;
		thread = registers.rdi;
		signal = step_to_new_place();
	}
	assembly.end = assembly.start;
	trampoline = peek(thread + offsetof(struct thread, trampoline));
	while (run_to_breakpoint(trampoline, signal))
		signal = step_to_new_place();
}

/* Follows the recorder to its child, and that to its SIGSTOP. */
static void find_program(pid_t recorder)
{
	unsigned long child;
	int signal;

	ptrace(PTRACE_SETOPTIONS, recorder, NULL,
	       PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACEEXEC | PTRACE_O_EXITKILL);
	resume(PTRACE_CONT, 0);
	ptrace(PTRACE_GETEVENTMSG, recorder, NULL, &child);
	ptrace(PTRACE_DETACH, recorder, NULL, NULL);
	program = child;
	waitpid(program, NULL, 0);
	do
		signal = resume(PTRACE_CONT, 0);
	while (signal == SIGTRAP);
}

int main(int argc, char **argv)
{
	bool has_engine = argc > 4 && !strcmp(argv[1], "-e");
	char **command = argv + (has_engine ? 4 : 1);
	pid_t child = program = fork();
	int status;

	if (!child) {
		if (!ptrace(PTRACE_TRACEME, 0, NULL, NULL))
			execv(command[0], command);
		_exit(1);
	}
	if (waitpid(child, &status, 0) < 0 || !WIFSTOPPED(status))
		return 1;
	if (!has_engine) {
		write_each_state();
		return 0;
	}
	assembly = (struct range){ strtoul(argv[2], NULL, 16), strtoul(argv[3], NULL, 16) };
	find_program(child);
	find_engine();
	send_signals();
	return waitpid(child, &status, 0) < 0 || status;
}
