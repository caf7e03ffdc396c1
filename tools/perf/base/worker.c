// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/worker.h"

#include <sched.h>
#include <signal.h>
#include <unistd.h>

static void keep_off_this_core(pthread_t thread)
{
	int core = sched_getcpu();
	cpu_set_t cores;

	if (core < 0 || sched_getaffinity(getpid(), sizeof(cores), &cores) || CPU_COUNT(&cores) < 2)
		return;
	CPU_CLR(core, &cores);
	pthread_setaffinity_np(thread, sizeof(cores), &cores);
}

bool worker__start(pthread_t *thread, void *(*work)(void *), void *argument)
{
	sigset_t all, before;
	bool started;

	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &before);
	started = !pthread_create(thread, NULL, work, argument);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	if (started)
		keep_off_this_core(*thread);
	return started;
}
