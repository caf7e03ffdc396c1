/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which samples to make from a branch trace: perf's --itrace option. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

#define ITRACE_EVERY_BRANCH "bxwpe"
#define ITRACE_MAX_HISTORY 1024 /* frames for the letter g, and branches for l */

struct itrace_options {
	/* One for each letter: b, c, r, x, w, p, e and i. */
	bool branches, calls, returns, transactions, ptwrites, power, errors, instructions;
	uint64_t period; /* between instruction samples; not 0 if they are wanted */
	bool period_is_time; /* the period counts nanoseconds, not instructions */
	uint64_t chain_size; /* g: the most frames in a sample's call chain; 0 for no chain */
	uint64_t last_branches; /* l: the most entries in a sample's branch stack; 0 for none */
	uint64_t skip; /* s: the number of samples to leave out at the start */
	bool given; /* the user gave the option, so the command's default does not apply */
};

/* Whether each branch must pass through session/history.h. */
static inline bool itrace_options__need_history(const struct itrace_options *options)
{
	return options->chain_size || options->last_branches || options->skip;
}

/* Parses perf's letters. On -EINVAL, @error names the one that is wrong. */
int itrace_options__parse(struct itrace_options *options, const char *letters, struct error *error);
