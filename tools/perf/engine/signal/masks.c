// SPDX-License-Identifier: GPL-2.0-or-later
#include "engine/signal/masks.h"

#include "engine/core/switch.h"
#include "engine/core/user.h"

uint64_t masks__adopt(struct thread *thread, uint64_t mask)
{
	struct signals *signals = &thread->signals;

	signals->blocked_faults = mask & FAULT_SIGNALS;
	if (signals->held & ~signals->blocked_faults)
		thread__request(thread, REQUEST_HELD_SIGNAL);
	return mask & ~FAULT_SIGNALS;
}

long masks__sigprocmask(struct thread *thread, const uint64_t args[6])
{
	uint64_t faults = thread->signals.blocked_faults, given = 0, for_kernel, old;
	uint64_t changed[6] = { args[0], args[1] ? (uint64_t)&for_kernel : 0, (uint64_t)&old,
				args[3] };
	int how = args[0];
	long result;

	if (args[1] && !user__read(&given, args[1], sizeof(given)))
		return args[3] == KERNEL_MASK_SIZE ? -EFAULT : -EINVAL;
	for_kernel = given & ~FAULT_SIGNALS;
	result = interruptible_call(thread, SYS_rt_sigprocmask, changed);
	if (result)
		return result;
	if (args[1] && how == SIG_SETMASK)
		masks__adopt(thread, given);
	else if (args[1])
		masks__adopt(thread, how == SIG_BLOCK ? faults | given : faults & ~given);
	old |= faults;
	return args[2] && !user__write(args[2], &old, sizeof(old)) ? -EFAULT : 0;
}

long masks__sigpending(struct thread *thread, const uint64_t args[6])
{
	long result = interruptible_call(thread, SYS_rt_sigpending, args);
	uint64_t pending;

	if (!result && thread->signals.held && args[1] == KERNEL_MASK_SIZE &&
	    user__read(&pending, args[0], sizeof(pending))) {
		pending |= thread->signals.held;
		user__write(args[0], &pending, sizeof(pending));
	}
	return result;
}
