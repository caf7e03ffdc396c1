// SPDX-License-Identifier: GPL-2.0-or-later
#include "engine/process/restart.h"

#include "engine/core/recorder.h"

_Static_assert(RESTART == RESTART_ALWAYS, "offsets.h");

static bool is_ended_by_signal(const struct thread *thread, long restart)
{
	const struct action *action;

	if (restart == RESTART_ALWAYS || !thread__is_asked(thread, REQUEST_SIGNAL))
		return false;
	action = &thread->process->actions[thread->signals.pending.info.si_signo];
	return restart != RESTART_IF_ALLOWED || !(action->flags & SA_RESTART);
}

long restart__decide(struct thread *thread, long result)
{
	/* A request may have kept the call from going on that was under way at the attach. */
	long restart = result == RESTART && thread->restart ? thread->restart : result;

	thread->restart = 0;
	if (!is_kernel_restart(restart))
		return result;
	if (!recorder__nudge(thread))
		thread__give_up(thread, OBSTACLE_NO_RECORDER);
	if (!thread__is_asked(thread, REQUEST_LEAVE))
		return is_ended_by_signal(thread, restart) ? -EINTR : RESTART;
	if (restart != RESTART_ALWAYS)
		thread->restart = restart;
	return RESTART;
}
