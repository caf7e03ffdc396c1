// SPDX-License-Identifier: GPL-2.0-or-later
#include "engine/signal/context.h"

#include "engine/core/switch.h"
#include "engine/core/user.h"
#include "engine/signal/actions.h"
#include "engine/signal/masks.h"

#define RED_ZONE 128
#define FXSAVE_SIZE 512
/* The kernel says in the unused end of the fxsave area how much follows it. */
#define FXSAVE_SOFTWARE_BYTES 464
#define XSAVE_MAGIC 0x46505853U
#define XSAVE_ALIGNMENT 64
/* The flags that rt_sigreturn takes from a context. */
#define RESTORABLE_FLAGS 0x50dd5UL

#define KERNEL_CONTEXT_SIZE (offsetof(ucontext_t, uc_sigmask) + KERNEL_MASK_SIZE)

/* The kernel's struct rt_sigframe. */
struct handler_stack {
	uint64_t return_address;
	uint8_t context[KERNEL_CONTEXT_SIZE];
	siginfo_t info;
};

static const uint8_t places[REGISTERS] = { REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP,
					   REG_RSI, REG_RDI, REG_R8,  REG_R9,  REG_R10, REG_R11,
					   REG_R12, REG_R13, REG_R14, REG_R15 };

void context__get_registers(const ucontext_t *context, struct registers *registers)
{
	const greg_t *saved = context->uc_mcontext.gregs;

	for (int i = 0; i < REGISTERS; i++)
		registers->general[i] = saved[places[i]];
	registers->rip = saved[REG_RIP];
	registers->rflags = saved[REG_EFL];
}

void context__set_registers(ucontext_t *context, const struct registers *registers)
{
	greg_t *saved = context->uc_mcontext.gregs;

	for (int i = 0; i < REGISTERS; i++)
		saved[places[i]] = registers->general[i];
	saved[REG_RIP] = registers->rip;
	saved[REG_EFL] = registers->rflags;
}

static size_t vector_state_size(const void *state)
{
	const uint32_t *software = (const uint32_t *)((const char *)state + FXSAVE_SOFTWARE_BYTES);

	return software[0] == XSAVE_MAGIC ? software[1] : FXSAVE_SIZE;
}

bool context__enter_handler(struct thread *thread, const ucontext_t *context,
			    const struct action *action, uint64_t mask)
{
	const struct caught_signal *signal = &thread->signals.pending;
	struct registers *registers = &thread->registers;
	uint64_t top = registers->general[RSP] - RED_ZONE, vector_state, start;
	stack_t stack = actions__describe_stack(thread, top);
	size_t vector_size = vector_state_size(context->uc_mcontext.fpregs);
	bool on_alternate = stack.ss_flags & SS_ONSTACK;
	struct handler_stack pushed = { .return_address = action->restorer, .info = signal->info };
	ucontext_t saved;

	if (action->flags & SA_ONSTACK && !(stack.ss_flags & (SS_ONSTACK | SS_DISABLE))) {
		top = (uint64_t)stack.ss_sp + stack.ss_size;
		on_alternate = true;
	}
	vector_state = (top - vector_size) & -XSAVE_ALIGNMENT;
	start = ((vector_state - sizeof(pushed)) & -16UL) - sizeof(uint64_t);
	if (!(action->flags & ACTION_HAS_RESTORER) ||
	    (on_alternate && start <= (uint64_t)stack.ss_sp))
		return false;

	memcpy(&saved, context, KERNEL_CONTEXT_SIZE);
	context__set_registers(&saved, registers);
	saved.uc_stack = thread->signals.alternate_stack;
	saved.uc_mcontext.fpregs = (fpregset_t)vector_state;
	saved.uc_mcontext.gregs[REG_ERR] = signal->error_code;
	saved.uc_mcontext.gregs[REG_TRAPNO] = signal->trap_number;
	saved.uc_mcontext.gregs[REG_CR2] = signal->fault_address;
	saved.uc_mcontext.gregs[REG_OLDMASK] = *context__mask(&saved) = mask;
	memcpy(pushed.context, &saved, KERNEL_CONTEXT_SIZE);
	if (!user__write(vector_state, context->uc_mcontext.fpregs, vector_size) ||
	    !user__write(start, &pushed, sizeof(pushed)))
		return false;

	if (stack.ss_flags & STACK_AUTO_DISARM)
		thread->signals.alternate_stack = (stack_t){ .ss_flags = SS_DISABLE };
	registers->general[RAX] = 0;
	registers->general[RDI] = signal->info.si_signo;
	registers->general[RSI] = start + offsetof(struct handler_stack, info);
	registers->general[RDX] = start + offsetof(struct handler_stack, context);
	registers->general[RSP] = start;
	registers->rip = action->handler;
	registers->rflags &= ~(FLAG_DIRECTION | FLAG_RESUME | FLAG_TRAP);
	return true;
}

static uint64_t own_segments(void)
{
	uint16_t code, stack;

	__asm__("mov %%cs, %0; mov %%ss, %1" : "=r"(code), "=r"(stack));
	return code | (uint64_t)stack << 48;
}

bool context__return(struct thread *thread)
{
	struct registers *registers = &thread->registers;
	uint64_t flags = registers->rflags;
	uint8_t probe[FXSAVE_SIZE];
	ucontext_t context;
	greg_t *saved = context.uc_mcontext.gregs;

	if (!user__read(&context, registers->general[RSP], KERNEL_CONTEXT_SIZE))
		return false;
	if (context.uc_mcontext.fpregs &&
	    !user__read(probe, (uint64_t)context.uc_mcontext.fpregs, sizeof(probe)))
		return false;
	context__get_registers(&context, registers);
	registers->rflags = (flags & ~RESTORABLE_FLAGS) | (registers->rflags & RESTORABLE_FLAGS);
	actions__set_stack(thread, context.uc_stack);
	if (registers->rflags & FLAG_TRAP)
		thread__give_up(thread, OBSTACLE_INSTRUCTION);

	*context__mask(&context) = masks__adopt(thread, *context__mask(&context));
	context.uc_stack = thread__signal_stack(thread);
	saved[REG_EFL] = 0;
	saved[REG_CSGSFS] = own_segments();
	load_context(&context);
	return true;
}
