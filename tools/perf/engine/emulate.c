// SPDX-License-Identifier: GPL-2.0-or-later
#include "engine/emulate.h"

#include <sys/mman.h>

#include "abi/notes.h"
#include "engine/code/instruction.h"
#include "engine/core/log.h"
#include "engine/core/switch.h"
#include "engine/core/user.h"
#include "engine/process/syscall.h"
#include "engine/process/threads.h"
#include "engine/signal/deliver.h"
#include "engine/stack_hints.h"

/* See include/perf_db.h. */
#define MARK_REQUEST 0x50440001UL

enum trap_number { TRAP_BREAKPOINT = 3, TRAP_PROTECTION = 13, TRAP_PAGE_FAULT = 14 };
enum page_fault_bit { FAULT_PRESENT = 1, FAULT_USER = 4, FAULT_FETCH = 16 };

/* The numbers of system calls under int $0x80. */
enum legacy_number {
	LEGACY_EXIT = 1,
	LEGACY_WRITE = 4,
	LEGACY_TIME = 13,
	LEGACY_GETPID = 20,
	LEGACY_GETUID = 24,
	LEGACY_GETPPID = 64,
	LEGACY_GETTID = 224,
	LEGACY_EXIT_GROUP = 252,
};

/* The flags that popf changes in user space, but for the trap flag. */
#define POPF_FLAGS 0x244cd5UL

void emulate__fetch_fault(struct thread *thread, uint64_t address)
{
	bool is_mapped = !system_call(SYS_madvise, page_down(address), PAGE_SIZE, MADV_NORMAL);
	struct caught_signal fault = {
		.info = { .si_signo = SIGSEGV, .si_code = is_mapped ? SEGV_ACCERR : SEGV_MAPERR },
		.error_code = FAULT_FETCH | FAULT_USER | (is_mapped ? FAULT_PRESENT : 0),
		.trap_number = TRAP_PAGE_FAULT,
		.fault_address = address,
		.forced = true,
	};

	fault.info.si_addr = (void *)address;
	deliver__raise(thread, &fault);
}

static bool raise_trap(struct thread *thread, int number, enum trap_number trap)
{
	struct caught_signal signal = { .info = { .si_signo = number, .si_code = SI_KERNEL },
					.trap_number = trap,
					.forced = true };

	return deliver__raise(thread, &signal);
}

void emulate__protection_fault(struct thread *thread)
{
	raise_trap(thread, SIGSEGV, TRAP_PROTECTION);
}

void emulate__mark(struct thread *thread)
{
	struct engine_message message = { .type = ENGINE_MARK };
	/* One byte more shows whether a newline at the limit is the text's last byte. */
	char text[MARKER_TEXT_MAX + 2] = "";
	uint64_t request[2];
	size_t length;

	if (!user__read(request, thread->registers.general[RAX], sizeof(request)) ||
	    request[0] != MARK_REQUEST)
		return;
	if (request[1])
		user__read_string(text, request[1], sizeof(text));
	length = strlen(text);
	if (length && text[length - 1] == '\n')
		length--;
	message.payload_size = min(length, (size_t)MARKER_TEXT_MAX);
	log__post(thread, message, text);
}

/* A jump or call in a cycle that would otherwise leave nothing in the log. */
static void emulate_round(struct thread *thread, const struct exit *exit)
{
	struct registers *registers = &thread->registers;
	uint64_t next_pc = exit->pc + exit->length, *rsp = &registers->general[RSP];
	struct engine_message message = { .type = ENGINE_ROUND,
					  .number = exit->instruction_kind == INSTRUCTION_CALL,
					  .value = next_pc + exit->displacement };

	if (message.number) {
		if (!user__write(*rsp - sizeof(next_pc), &next_pc, sizeof(next_pc))) {
			deliver__raise(thread, &thread->signals.copy_fault);
			return;
		}
		*rsp -= sizeof(next_pc);
	}
	log__post(thread, message, NULL);
	registers->rip = message.value;
}

static void emulate_popf(struct thread *thread, const struct exit *exit)
{
	struct registers *registers = &thread->registers;
	uint64_t flags;

	if (!user__read(&flags, registers->general[RSP], sizeof(flags))) {
		deliver__raise(thread, &thread->signals.copy_fault);
	} else if (flags & FLAG_TRAP) {
		thread__give_up(thread, OBSTACLE_INSTRUCTION);
	} else {
		registers->rflags = (registers->rflags & ~POPF_FLAGS) | (flags & POPF_FLAGS);
		registers->general[RSP] += sizeof(flags);
		registers->rip += exit->length;
	}
}

static void log_software_interrupt(struct thread *thread)
{
	uint64_t args[6] = { 0 };
	struct engine_message message = { .type = ENGINE_SYSCALL,
					  .number = -1,
					  .payload_size = sizeof(args) };

	log__post(thread, message, args);
}

/*
 * The engine stands in only for the 64-bit calls that concern processes, code and signals. Any
 * 32-bit one but these few might go behind its back.
 */
static void emulate_legacy_call(struct thread *thread, const struct exit *exit)
{
	struct registers *registers = &thread->registers;
	int number = registers->general[RAX];

	switch (number) {
	case LEGACY_EXIT:
	case LEGACY_EXIT_GROUP:
		log_software_interrupt(thread);
		threads__exit(thread, number == LEGACY_EXIT ? SYS_exit : SYS_exit_group,
			      (int)registers->general[RBX]);
	case LEGACY_WRITE:
	case LEGACY_TIME:
	case LEGACY_GETPID:
	case LEGACY_GETUID:
	case LEGACY_GETPPID:
	case LEGACY_GETTID:
		log_software_interrupt(thread);
		registers->general[RAX] = legacy_call(registers);
		registers->rip += exit->length;
		break;
	default:
		thread__give_up(thread, OBSTACLE_INSTRUCTION);
	}
}

void emulate__instruction(struct thread *thread, const struct exit *exit, uint64_t operand)
{
	struct registers *registers = &thread->registers;
	struct engine_message ptwrite = { .type = ENGINE_PTWRITE,
					  .number = exit->operand_size,
					  .value = operand };

	switch (exit->instruction_kind) {
	case INSTRUCTION_SYSCALL:
		syscall__run(thread, exit->length);
		break;
	case INSTRUCTION_LEGACY_SYSCALL:
		emulate_legacy_call(thread, exit);
		break;
	case INSTRUCTION_BREAKPOINT:
		if (raise_trap(thread, SIGTRAP, TRAP_BREAKPOINT)) {
			log_software_interrupt(thread);
			registers->rip += exit->length;
		}
		break;
	case INSTRUCTION_JUMP:
	case INSTRUCTION_CALL:
		emulate_round(thread, exit);
		break;
	case INSTRUCTION_POPF:
		emulate_popf(thread, exit);
		break;
	case INSTRUCTION_XBEGIN: /* every transaction aborts, as any may */
		log__interrupt(thread, 0);
		registers->general[RAX] = 0;
		registers->rip += exit->length + exit->displacement;
		break;
	case INSTRUCTION_SAVE_STACK ... INSTRUCTION_RUN_GOROUTINE:
		stack_hints__emulate(thread, exit, operand);
		break;
	case INSTRUCTION_PTWRITE:
		if (thread->process->wants & ENGINE_WANTS_PTWRITE)
			log__post(thread, ptwrite, NULL);
		registers->rip += exit->length;
		break;
	default:
		thread__give_up(thread, OBSTACLE_INSTRUCTION);
	}
}
