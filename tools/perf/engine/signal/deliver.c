// SPDX-License-Identifier: GPL-2.0-or-later
#include "engine/signal/deliver.h"

#include "engine/core/log.h"
#include "engine/core/switch.h"
#include "engine/signal/actions.h"
#include "engine/signal/context.h"
#include "engine/signal/fatal.h"
#include "engine/signal/masks.h"

/* Hands a signal back to the kernel, which has it pending again. */
static void deliver__requeue(const struct thread *thread, const siginfo_t *info)
{
	system_call(SYS_rt_tgsigqueueinfo, thread->process->pid, thread->tid, info->si_signo, info);
}

uint64_t deliver__requeue_all(struct thread *thread, uint64_t mask)
{
	struct signals *signals = &thread->signals;

	if (thread__is_asked(thread, REQUEST_SIGNAL)) {
		mask = signals->mask_before_pending;
		deliver__requeue(thread, &signals->pending.info);
		thread__clear_request(thread, REQUEST_SIGNAL);
	}
	for (int number = 1; number <= SIGSEGV; number++)
		if (signals->held & SIGNAL_BIT(number))
			deliver__requeue(thread, &signals->held_info[number]);
	signals->held = 0;
	return mask;
}

/* What applies to the pending signal, with @blocked in force. */
static struct action take_action(struct thread *thread, uint64_t blocked)
{
	const struct caught_signal *signal = &thread->signals.pending;
	int number = signal->info.si_signo;
	struct action action, reset;

	lock__take(&engine.lock);
	reset = action = thread->process->actions[number];
	reset.handler = HANDLER_DEFAULT;
	if (signal->forced && (blocked & SIGNAL_BIT(number) || action.handler == HANDLER_IGNORE))
		action = reset;
	else if (action.handler > HANDLER_IGNORE && action.flags & SA_RESETHAND)
		actions__set(thread->process, number, reset);
	lock__release(&engine.lock);
	return action;
}

static bool is_fatal(const struct thread *thread, const struct action *action)
{
	const struct caught_signal *signal = &thread->signals.pending;

	return action->handler == HANDLER_DEFAULT &&
	       actions__is_fatal_by_default(signal->info.si_signo) &&
	       (signal->forced || thread->process->pid != 1);
}

bool deliver__will_kill(struct thread *thread)
{
	return thread__is_asked(thread, REQUEST_SIGNAL) &&
	       is_fatal(thread, &thread->process->actions[thread->signals.pending.info.si_signo]);
}

bool deliver__in_handler(struct thread *thread, ucontext_t *context)
{
	struct signals *signals = &thread->signals;
	uint64_t mask = (signals->mask_before_pending & ~FAULT_SIGNALS) | signals->blocked_faults;
	uint64_t blocked = signals->has_temporary_mask ? signals->temporary_mask : mask;

	signals->has_temporary_mask = false;
	for (;;) {
		int number = signals->pending.info.si_signo;
		struct action action = take_action(thread, blocked);

		if (action.handler <= HANDLER_IGNORE && !is_fatal(thread, &action)) {
			/* The action has changed since it came, and the kernel has the new one. */
			if (!(SIGNAL_BIT(number) & FAULT_SIGNALS))
				deliver__requeue(thread, &signals->pending.info);
			break;
		}
		log__interrupt(thread, number);
		if (action.handler == HANDLER_DEFAULT) {
			fatal__die(thread, context);
			return false;
		}
		if (context__enter_handler(thread, context, &action, mask)) {
			mask = blocked | action.mask |
			       (action.flags & SA_NODEFER ? 0 : SIGNAL_BIT(number));
			/* A handler starts with the vector registers in their initial state. */
			context->uc_mcontext.fpregs = NULL;
			break;
		}
		/* As in the kernel: the stack is unusable, which is fatal the second time. */
		if (number == SIGSEGV)
			blocked |= SIGNAL_BIT(SIGSEGV);
		signals->pending.info = (siginfo_t){ .si_signo = SIGSEGV, .si_code = SI_KERNEL };
		signals->pending.forced = true;
	}
	*context__mask(context) = masks__adopt(thread, mask);
	thread__clear_request(thread, REQUEST_SIGNAL);
	return true;
}

static void deliver_at_trap(struct thread *thread, ucontext_t *context)
{
	deliver__in_handler(thread, context);
}

void deliver__pending(struct thread *thread)
{
	thread->on_trap = deliver_at_trap;
	trap_to_handler();
}

bool deliver__raise(struct thread *thread, const struct caught_signal *signal)
{
	uint64_t mask = masks__change(SIG_BLOCK, ~FAULT_SIGNALS);

	if (thread__is_asked(thread, REQUEST_SIGNAL))
		return false;
	thread->signals.pending = *signal;
	thread->signals.mask_before_pending = mask;
	thread__request(thread, REQUEST_SIGNAL);
	return true;
}

void deliver__held(struct thread *thread)
{
	struct signals *signals = &thread->signals;
	struct caught_signal signal = { 0 };
	uint64_t ready;
	int number;

	thread__clear_request(thread, REQUEST_HELD_SIGNAL);
	ready = __atomic_load_n(&signals->held, __ATOMIC_RELAXED) & ~signals->blocked_faults;
	if (!ready)
		return;
	/* Delivering either signal changes the mask, and so brings us back for any others. */
	number = __builtin_ctzl(ready) + 1;
	signal.info = signals->held_info[number];
	if (deliver__raise(thread, &signal))
		__atomic_fetch_and(&signals->held, ~SIGNAL_BIT(number), __ATOMIC_RELAXED);
}
