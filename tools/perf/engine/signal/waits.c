// SPDX-License-Identifier: GPL-2.0-or-later
#include "engine/signal/waits.h"

#include "engine/core/switch.h"
#include "engine/core/user.h"
#include "engine/signal/deliver.h"
#include "engine/signal/masks.h"

#define IO_URING_ENTER_EXT_ARG 8

/* Where a call has its mask. */
struct mask_argument {
	int index;
	size_t holder_size; /* if the argument points at a structure that starts with the pointer */
	bool is_temporary; /* otherwise it is a set of signals to take */
};

static struct mask_argument find_mask(long number, const uint64_t args[6])
{
	switch (number) {
	case SYS_rt_sigsuspend:
		return (struct mask_argument){ 0, 0, true };
	case SYS_ppoll:
		return (struct mask_argument){ 3, 0, true };
	case SYS_epoll_pwait:
	case SYS_epoll_pwait2:
		return (struct mask_argument){ 4, 0, true };
	case SYS_io_uring_enter:
		return (struct mask_argument){ 4, args[3] & IO_URING_ENTER_EXT_ARG ? 24 : 0, true };
	case SYS_pselect6:
	case SYS_io_pgetevents:
		return (struct mask_argument){ 5, 16, true };
	case SYS_rt_sigtimedwait:
		return (struct mask_argument){ 0, 0, false };
	default: /* signalfd */
		return (struct mask_argument){ 1, 0, false };
	}
}

/* Answers sigtimedwait() with a signal that the engine holds. */
static long take_held(struct thread *thread, uint64_t wanted, uint64_t info)
{
	struct signals *signals = &thread->signals;
	int number = __builtin_ctzl(signals->held & wanted) + 1;

	if (info && !user__write(info, &signals->held_info[number], sizeof(siginfo_t)))
		return -EFAULT;
	__atomic_fetch_and(&signals->held, ~SIGNAL_BIT(number), __ATOMIC_RELAXED);
	return number;
}

/* Ends a call such as sigsuspend() with a held signal that its @mask lets through. */
static long interrupt_with_held(struct thread *thread, uint64_t mask)
{
	struct signals *signals = &thread->signals;
	uint64_t blocked = signals->blocked_faults, held = signals->held;

	signals->blocked_faults = mask & FAULT_SIGNALS;
	deliver__held(thread);
	signals->blocked_faults = blocked;
	/* If it is still held, another signal has come before the call. */
	return held & ~signals->held ? -EINTR : RESTART;
}

long waits__call(struct thread *thread, long number, const uint64_t args[6])
{
	struct mask_argument argument = find_mask(number, args);
	struct signals *signals = &thread->signals;
	uint64_t changed[6], holder[3] = { args[argument.index] }, mask, for_kernel;
	long result;

	if (!holder[0] ||
	    (argument.holder_size && !user__read(holder, holder[0], argument.holder_size)) ||
	    !holder[0] || !user__read(&mask, holder[0], sizeof(mask)))
		return interruptible_call(thread, number, args);
	if (number == SYS_rt_sigtimedwait && signals->held & mask)
		return take_held(thread, mask, args[1]);

	for_kernel = mask & ~SIGNAL_BIT(SIGSEGV);
	holder[0] = (uint64_t)&for_kernel;
	memcpy(changed, args, sizeof(changed));
	changed[argument.index] = argument.holder_size ? (uint64_t)holder : holder[0];
	if (argument.is_temporary && signals->held & ~mask)
		result = interrupt_with_held(thread, mask);
	else
		result = interruptible_call(thread, number, changed);
	if (argument.is_temporary && result == -EINTR && thread__is_asked(thread, REQUEST_SIGNAL)) {
		signals->temporary_mask = mask;
		signals->has_temporary_mask = true;
	}
	return result;
}
