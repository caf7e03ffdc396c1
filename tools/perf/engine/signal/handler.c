// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * What the handler does depends on where the thread was:
 *
 *  - In a block. It recovers the program's state, and delivers the signal at once.
 *  - In the engine, or on its way there. The signal becomes pending, and all others are
 *    blocked until the dispatcher has delivered it.
 *  - On its way into the cache, or into a system call. The same, but the thread has
 *    looked at its requests already, so it is turned back.
 *
 * It runs on a stack of the engine's, with only FAULT_SIGNALS unblocked.
 */
#include "engine/signal/handler.h"

#include "engine/code/recover.h"
#include "engine/core/log.h"
#include "engine/core/requests.h"
#include "engine/core/switch.h"
#include "engine/signal/actions.h"
#include "engine/signal/context.h"
#include "engine/signal/deliver.h"
#include "engine/signal/masks.h"

static bool is_between(uint64_t rip, const uint8_t *start, const uint8_t *end)
{
	return rip >= (uint64_t)start && rip < (uint64_t)end;
}

/* Whether the CPU raised it for the instruction at rip, or for the one before. */
static bool is_fault(const siginfo_t *info)
{
	return SIGNAL_BIT(info->si_signo) & FAULT_SIGNALS && info->si_code > 0 &&
	       !(info->si_signo == SIGBUS && info->si_code == BUS_MCEERR_AO);
}

static struct caught_signal describe(const siginfo_t *info, const ucontext_t *context)
{
	const greg_t *saved = context->uc_mcontext.gregs;

	if (!is_fault(info))
		return (struct caught_signal){ .info = *info };
	return (struct caught_signal){ *info, saved[REG_ERR], saved[REG_TRAPNO], saved[REG_CR2],
				       .forced = true };
}

static void make_pending(struct thread *thread, const siginfo_t *info, ucontext_t *context)
{
	thread->signals.pending = describe(info, context);
	thread->signals.mask_before_pending = *context__mask(context);
	*context__mask(context) = ~FAULT_SIGNALS;
	thread__request(thread, REQUEST_SIGNAL);
}

/* For a signal that is not a fault. Those that can never be blocked have a place of their own. */
static void note_signal(struct thread *thread, const siginfo_t *info, ucontext_t *context)
{
	struct signals *signals = &thread->signals;
	uint64_t bit = SIGNAL_BIT(info->si_signo);

	if (requests__take_interruption(thread, info)) {
		signals->interrupted = true;
	} else if (bit & FAULT_SIGNALS) {
		signals->held_info[info->si_signo] = *info;
		__atomic_fetch_or(&signals->held, bit, __ATOMIC_RELAXED);
		signals->interrupted |= bit & signals->blocked_faults ||
					thread->process->actions[info->si_signo].handler ==
						HANDLER_IGNORE;
		thread__request(thread, REQUEST_HELD_SIGNAL);
	} else {
		make_pending(thread, info, context);
	}
}

static void abandon_cache(struct thread *thread, ucontext_t *context)
{
	greg_t *saved = context->uc_mcontext.gregs;

	saved[REG_RIP] = (greg_t)cache_abandon;
	saved[REG_RCX] = (greg_t)thread;
	saved[REG_RSP] = thread->engine_rsp;
	saved[REG_EFL] = 0;
}

static void on_signal_in_block(struct thread *thread, siginfo_t *info, ucontext_t *context)
{
	uint64_t rip = context->uc_mcontext.gregs[REG_RIP];

	context__get_registers(context, &thread->registers);
	recover__at_offset(thread, rip - (uint64_t)thread->cache.code);
	if (!is_fault(info)) {
		note_signal(thread, info, context);
	} else if (info->si_signo == SIGBUS && info->si_code == BUS_ADRALN) {
		/* The access may be ours. If it is the program's, it faults again untraced. */
		thread__give_up(thread, OBSTACLE_INSTRUCTION);
	} else if (info->si_signo != SIGSEGV || !log__is_guard(thread, (uint64_t)info->si_addr)) {
		if ((uint64_t)info->si_addr == rip)
			info->si_addr = (void *)thread->registers.rip;
		make_pending(thread, info, context);
	}
	/* Whoever has interrupted the thread waits for this, and may then read the log. */
	log__say(thread, ENGINE_AT, 0);
	__atomic_store_n(&thread->in_cache, false, __ATOMIC_SEQ_CST);
	if (thread__is_asked(thread, REQUEST_SIGNAL) && !deliver__in_handler(thread, context))
		return;
	abandon_cache(thread, context);
}

/* Returning repeats the fault, which then ends the process. */
static void on_own_fault(int number, uint64_t rip)
{
	struct action by_default = { .handler = HANDLER_DEFAULT };
	char detail[64], *end = text__append_number(detail, number);

	end = text__append(end, " at offset ");
	text__append_number(end, rip - (uint64_t)cache_run);
	complain("the software engine has failed, with signal ", detail);
	system_call(SYS_rt_sigaction, number, &by_default, NULL, KERNEL_MASK_SIZE);
}

static void on_fault_in_engine(struct thread *thread, const siginfo_t *info, ucontext_t *context)
{
	greg_t *rip = &context->uc_mcontext.gregs[REG_RIP];

	if (*rip == (greg_t)copy_instruction) {
		thread->signals.copy_fault = describe(info, context);
		*rip = (greg_t)copy_done;
	} else if (*rip == (greg_t)trap_instruction) {
		*rip = (greg_t)trap_done;
		thread->on_trap(thread, context);
	} else {
		on_own_fault(info->si_signo, *rip);
	}
}

void handler__on_signal(int number __attribute__((unused)), siginfo_t *info, void *saved)
{
	ucontext_t *context = saved;
	struct thread *thread = (void *)((char *)context->uc_stack.ss_sp + SIGNAL_STACK_SIZE);
	const struct cache *cache = &thread->cache;
	uint64_t rip = context->uc_mcontext.gregs[REG_RIP];

	stop_checking_alignment();
	if (is_between(rip, cache->code + cache->blocks, cache->code + cache->size) ||
	    is_between(rip, cache->code + cache->time_routine, cache->code + cache->trampoline)) {
		on_signal_in_block(thread, info, context);
		return;
	}
	if (is_fault(info)) {
		on_fault_in_engine(thread, info, context);
		return;
	}
	note_signal(thread, info, context);
	if (is_between(rip, cache_entering, cache_entering_end) ||
	    is_between(rip, cache->code + cache->trampoline, cache->code + cache->exit_routine))
		abandon_cache(thread, context);
	else if (is_between(rip, call_starting, call_instruction + 1))
		context->uc_mcontext.gregs[REG_RIP] = (greg_t)call_cancelled;
}
