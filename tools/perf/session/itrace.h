/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which samples to make from a branch trace: perf's --itrace option. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

#define ITRACE_EVERY_BRANCH "bxwpe"

struct itrace_options {
	/* One for each letter: b, c, r, x, w, p, e and i. */
	bool branches, calls, returns, transactions, ptwrites, power, errors, instructions;
	uint64_t period; /* between instruction samples; not 0 if they are wanted */
	bool period_is_time; /* the period counts nanoseconds, not instructions */
	bool given; /* the user gave the option, so the command's default does not apply */
};

/* Parses perf's letters. On -EINVAL, @error names the one that is wrong. */
int itrace_options__parse(struct itrace_options *options, const char *letters, struct error *error);
