// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/interrupt.h"

#include <signal.h>
#include <stdatomic.h>

#include "base/macros.h"

static atomic_int caught_signal;

static void remember(int number)
{
	caught_signal = number;
}

void interrupt__catch(void)
{
	static const int stoppers[] = { SIGINT, SIGTERM, SIGHUP };
	/* No SA_RESTART: a blocked read must return. */
	struct sigaction action = { .sa_handler = remember }, before;

	for (size_t i = 0; i < ARRAY_SIZE(stoppers); i++) {
		sigaction(stoppers[i], &action, &before);
		if (stoppers[i] == SIGHUP && before.sa_handler == SIG_IGN)
			sigaction(SIGHUP, &before, NULL);
	}
	signal(SIGXFSZ, SIG_IGN);
}

int interrupted(void)
{
	return atomic_load_explicit(&caught_signal, memory_order_relaxed);
}
