// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/hardware/timer.h"

#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/clock.h"

static void give_order(const struct perf_timer *timer, const char *order)
{
	send(timer->ours, order, strlen(order), MSG_NOSIGNAL);
}

int perf_timer__open(struct perf_timer *timer, struct perf_command *perf,
		     const struct record_options *options, struct error *error)
{
	int ends[2];

	*timer = (struct perf_timer){ .ours = -1, .perfs = -1 };
	if (!options->duration)
		return 0;
	if (perf_flags__have(options, "--control"))
		return error__set(error, -EINVAL, "--duration does not go with --control");
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return error__from_errno(error, "socketpair");
	*timer = (struct perf_timer){ ends[0], ends[1],
				      .earliest_start = monotonic_now() + options->delay,
				      .duration = options->duration,
				      .last_order = options->command[0] ? "disable\n" : "stop\n" };
	snprintf(timer->flag, sizeof(timer->flag), "fd:%d,%d", timer->perfs, timer->perfs);
	perf_command__add_pair(perf, "--control", timer->flag);
	/* perf may take a second to start, and answers only when it records. */
	give_order(timer, "ping\n");
	return 0;
}

void perf_timer__close(struct perf_timer *timer)
{
	if (timer->ours < 0)
		return;
	close(timer->ours);
	close(timer->perfs);
}

void perf_timer__wait(struct perf_timer *timer, int fd)
{
	struct pollfd fds[] = { { fd, POLLIN, 0 },
				{ timer->duration ? timer->ours : -1, POLLIN, 0 } };

	poll(fds, ARRAY_SIZE(fds), timer->end ? milliseconds_until(timer->end, INT_MAX) : -1);
	if (fds[1].revents) {
		timer->end = max(monotonic_now(), timer->earliest_start) + timer->duration;
		timer->duration = 0;
	} else if (timer->end && monotonic_now() >= timer->end) {
		give_order(timer, timer->last_order);
		timer->end = 0;
	}
}
