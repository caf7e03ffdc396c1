// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The engine's first instructions. The recorder starts it with the path of a command, which
 * it executes as it would for the program. So it starts again, with the command's ELF file.
 */
#include <fcntl.h>
#include <linux/prctl.h>

#include "engine/attach/enter.h"
#include "engine/core/log.h"
#include "engine/core/recorder.h"
#include "engine/core/switch.h"
#include "engine/dispatch.h"
#include "engine/process/exec.h"
#include "engine/process/loader.h"
#include "engine/process/names.h"
#include "engine/process/own_file.h"
#include "engine/process/threads.h"
#include "engine/signal/actions.h"
#include "engine/signal/handler.h"
#include "engine/signal/masks.h"

#define STATUS_USAGE 2
#define STATUS_CANNOT_EXECUTE 126

/* What ENGINE_VARIABLE says. */
struct start {
	struct initial_stack stack;
	char *variable;
	int socket, program_fd;
	const char *name;
	struct loader loader;
	uint64_t mask; /* that the program starts with */
};

static struct start start;

/* The linker defines these. */
extern const Elf64_Ehdr __ehdr_start __attribute__((visibility("hidden")));
extern const Elf64_Dyn _DYNAMIC[] __attribute__((visibility("hidden")));

static void relocate_self(void)
{
	char *base = (char *)&__ehdr_start;
	const Elf64_Rela *relocations = NULL;
	size_t size = 0;

	for (const Elf64_Dyn *entry = _DYNAMIC; entry->d_tag != DT_NULL; entry++) {
		if (entry->d_tag == DT_RELA)
			relocations = (const Elf64_Rela *)(base + entry->d_un.d_ptr);
		else if (entry->d_tag == DT_RELASZ)
			size = entry->d_un.d_val;
	}
	for (size_t i = 0; relocations && i < size / sizeof(*relocations); i++)
		*(char **)(base + relocations[i].r_offset) = base + relocations[i].r_addend;
}

static _Noreturn void fail(const char *what, const char *detail, int status)
{
	complain(what, detail);
	system_call(SYS_exit_group, status);
	__builtin_unreachable();
}

static bool take_variable(void)
{
	char **end = (char **)start.stack.auxv - 1;
	const char *text;

	if (end == start.stack.environment)
		return false;
	start.variable = end[-1];
	text = text__after(start.variable, ENGINE_VARIABLE);
	if (!text)
		return false;
	start.socket = text__take_number(&text);
	if (*text++ != ',')
		return false;
	start.program_fd = text__take_number(&text);
	if (*text++ != ',')
		return false;
	start.name = text;
	memset(start.variable, 0, text - start.variable);
	initial_stack__drop_last_variable(&start.stack);
	return true;
}

static void execute_command(struct thread *thread)
{
	struct exec_request request = { AT_FDCWD, (uint64_t)start.name, (uint64_t)start.stack.argv,
					(uint64_t)start.stack.environment, 0 };

	exec__call(thread, request);
	fail("cannot execute ", start.name, STATUS_CANNOT_EXECUTE);
}

static const char *last_component(const char *path)
{
	for (const char *at = path; *at; at++)
		if (*at == '/')
			path = at + 1;
	return path;
}

static void start_program(struct thread *thread)
{
	const char *name = last_component(start.name);
	struct engine_message begin = { .type = ENGINE_BEGIN,
					.payload_size = min(strlen(name), THREAD_NAME_SIZE - 1UL) };

	system_call(SYS_prctl, PR_SET_NAME, name);
	own_file__note(start.program_fd);
	threads__attach(thread);
	actions__take_over(&engine.first_process, handler__on_signal);
	log__open(thread, begin, name);
	loader__start(&start.loader, thread, &start.stack, start.name, start.variable);
	masks__change(SIG_SETMASK, masks__adopt(thread, start.mask));
	dispatch__run(thread);
}

__attribute__((used)) static _Noreturn void enter(uint64_t *stack, struct attachment *attachment)
{
	struct thread *thread;

	relocate_self();
	if (attachment)
		attach__prepare(attachment);
	start.stack = initial_stack__parse(stack);
	if (!take_variable())
		fail("this program is for 'perf-db record' to run", "", STATUS_USAGE);
	if (start.program_fd != NO_FD) {
		start.mask = masks__change(SIG_SETMASK, ALL_SIGNALS);
		if (!loader__map(&start.loader, start.program_fd))
			fail("cannot load ", start.name, STATUS_CANNOT_EXECUTE);
	}
	engine.first_process.pid = system_call(SYS_getpid);
	recorder__adopt_socket(&engine.first_process, start.socket);
	thread = threads__create(&engine.first_process);
	if (!thread)
		fail("the software engine cannot map memory for its code, and so cannot run ",
		     start.name, STATUS_CANNOT_EXECUTE);
	thread->tid = engine.first_process.pid;
	thread->dispatch = dispatch__run;
	threads__add(thread);
	call_on_stack(thread, start.program_fd == NO_FD ? execute_command : start_program,
		      thread__engine_stack_top(thread));
}

/* After an exec, rdi is 0. */
__asm__(".text\n"
	".globl _start\n"
	"_start:\n"
	"	mov %rdi, %rsi\n"
	"	mov %rsp, %rdi\n"
	"	call enter\n");
