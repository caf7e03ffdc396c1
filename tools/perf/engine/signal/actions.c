// SPDX-License-Identifier: GPL-2.0-or-later
#include "engine/signal/actions.h"

#include "engine/core/switch.h"
#include "engine/core/user.h"
#include "engine/signal/masks.h"

#define UNCATCHABLE (SIGNAL_BIT(SIGKILL) | SIGNAL_BIT(SIGSTOP))
#define HARMLESS_BY_DEFAULT                                                                      \
	(SIGNAL_BIT(SIGCHLD) | SIGNAL_BIT(SIGCONT) | SIGNAL_BIT(SIGURG) | SIGNAL_BIT(SIGWINCH) | \
	 SIGNAL_BIT(SIGTSTP) | SIGNAL_BIT(SIGTTIN) | SIGNAL_BIT(SIGTTOU))
#define ACTION_EXPOSE_TAG_BITS 0x800
/* The kernel drops other flags, so that programs can test for support. */
#define KNOWN_FLAGS                                                                        \
	(SA_NOCLDSTOP | SA_NOCLDWAIT | SA_SIGINFO | SA_ONSTACK | SA_RESTART | SA_NODEFER | \
	 SA_RESETHAND | ACTION_EXPOSE_TAG_BITS | ACTION_HAS_RESTORER)
#define KERNEL_STACK_SIZE_MIN 2048

static signal_handler *engine_handler;

bool actions__is_fatal_by_default(int number)
{
	return !(SIGNAL_BIT(number) & HARMLESS_BY_DEFAULT);
}

static void tell_kernel(int number, const struct action *action)
{
	system_call(SYS_rt_sigaction, number, action, NULL, KERNEL_MASK_SIZE);
}

static bool needs_engine(const struct process *process, int number)
{
	uint64_t handler = process->actions[number].handler;

	if (SIGNAL_BIT(number) & FAULT_SIGNALS)
		return true;
	/* The first process of a pid namespace does not get signals that it has no handler for. */
	if (handler == HANDLER_DEFAULT)
		return actions__is_fatal_by_default(number) && process->pid != 1;
	return handler != HANDLER_IGNORE;
}

static void install(const struct process *process, int number)
{
	const struct action *action = &process->actions[number];
	struct action ours = {
		.handler = (uint64_t)engine_handler,
		.flags = SA_SIGINFO | SA_ONSTACK | ACTION_HAS_RESTORER |
			 (action->flags & (SA_NOCLDSTOP | SA_NOCLDWAIT | SA_RESTART)),
		.restorer = (uint64_t)return_from_handler,
		.mask = ~FAULT_SIGNALS,
	};

	/* The handler itself may fault, when it writes to the program's stack. */
	if (SIGNAL_BIT(number) & FAULT_SIGNALS)
		ours.flags |= SA_NODEFER;
	if (action->handler <= HANDLER_IGNORE)
		ours.flags |= SA_RESTART;
	tell_kernel(number, needs_engine(process, number) ? &ours : action);
}

void actions__take_over(struct process *process, signal_handler *handler)
{
	engine_handler = handler;
	for (int number = 1; number <= SIGNALS; number++) {
		system_call(SYS_rt_sigaction, number, NULL, &process->actions[number],
			    KERNEL_MASK_SIZE);
		if (needs_engine(process, number))
			install(process, number);
	}
}

void actions__give_back(const struct process *process)
{
	for (int number = 1; number <= SIGNALS; number++)
		if (needs_engine(process, number))
			tell_kernel(number, &process->actions[number]);
}

void actions__reinstall(const struct process *process)
{
	for (int number = 1; number <= SIGNALS; number++)
		if (process->actions[number].handler == HANDLER_DEFAULT &&
		    actions__is_fatal_by_default(number))
			install(process, number);
}

void actions__clear_handlers(struct process *process)
{
	for (int number = 1; number <= SIGNALS; number++) {
		struct action *action = &process->actions[number];

		*action = (struct action){ .handler = action->handler == HANDLER_IGNORE };
		if (needs_engine(process, number))
			install(process, number);
	}
}

void actions__set(struct process *process, int number, struct action action)
{
	process->actions[number] = action;
	install(process, number);
}

void actions__prepare_exec(const struct process *process, bool starting)
{
	for (int number = 1; number <= SIGSEGV; number++) {
		if (!(SIGNAL_BIT(number) & FAULT_SIGNALS) ||
		    process->actions[number].handler != HANDLER_IGNORE)
			continue;
		if (starting)
			tell_kernel(number, &process->actions[number]);
		else
			install(process, number);
	}
}

long actions__sigaction(struct thread *thread, const uint64_t args[6])
{
	struct action given, old;
	int number = args[0];

	if (args[3] != KERNEL_MASK_SIZE)
		return -EINVAL;
	if (args[1] && !user__read(&given, args[1], sizeof(given)))
		return -EFAULT;
	if (number < 1 || number > SIGNALS || (args[1] && SIGNAL_BIT(number) & UNCATCHABLE))
		return -EINVAL;
	lock__take(&engine.lock);
	old = thread->process->actions[number];
	if (args[1]) {
		given.flags &= KNOWN_FLAGS;
		given.mask &= ~UNCATCHABLE;
		actions__set(thread->process, number, given);
		if (given.handler == HANDLER_IGNORE)
			__atomic_fetch_and(&thread->signals.held, ~SIGNAL_BIT(number),
					   __ATOMIC_RELAXED);
	}
	lock__release(&engine.lock);
	return args[2] && !user__write(args[2], &old, sizeof(old)) ? -EFAULT : 0;
}

stack_t actions__describe_stack(const struct thread *thread, uint64_t rsp)
{
	stack_t stack = thread->signals.alternate_stack;

	stack.ss_flags &= STACK_AUTO_DISARM;
	if (!stack.ss_size)
		stack.ss_flags |= SS_DISABLE;
	else if (!stack.ss_flags && rsp - (uint64_t)stack.ss_sp - 1 < stack.ss_size)
		stack.ss_flags = SS_ONSTACK;
	return stack;
}

long actions__set_stack(struct thread *thread, stack_t stack)
{
	unsigned int mode = stack.ss_flags & ~STACK_AUTO_DISARM;

	if (actions__describe_stack(thread, thread->registers.general[RSP]).ss_flags & SS_ONSTACK)
		return -EPERM;
	if (mode == SS_DISABLE)
		stack = (stack_t){ .ss_flags = stack.ss_flags };
	else if (mode && mode != SS_ONSTACK)
		return -EINVAL;
	else if (stack.ss_size < KERNEL_STACK_SIZE_MIN)
		return -ENOMEM;
	thread->signals.alternate_stack = stack;
	return 0;
}

long actions__sigaltstack(struct thread *thread, const uint64_t args[6])
{
	stack_t old = actions__describe_stack(thread, thread->registers.general[RSP]), given;

	if (args[0]) {
		long err = user__read(&given, args[0], sizeof(given)) ?
				   actions__set_stack(thread, given) :
				   -EFAULT;

		if (err)
			return err;
	}
	return args[1] && !user__write(args[1], &old, sizeof(old)) ? -EFAULT : 0;
}
