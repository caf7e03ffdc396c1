/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Gives "perf record" a --duration, through its control descriptor. */
#pragma once

#include "record/hardware/perf_command.h"

struct perf_timer {
	int ours, perfs; /* the ends of a socket; -1 without a duration */
	char flag[32];
	uint64_t earliest_start, duration;
	uint64_t end; /* 0 until perf is ready, and again once it has been told */
	const char *last_order;
};

/* Adds its flag to the command, so it must not move. */
int perf_timer__open(struct perf_timer *timer, struct perf_command *perf,
		     const struct record_options *options, struct error *error);
void perf_timer__close(struct perf_timer *timer);
/* Waits until @fd is readable, or the timer has had something to do. */
void perf_timer__wait(struct perf_timer *timer, int fd);
