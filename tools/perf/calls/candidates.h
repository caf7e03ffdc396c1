/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds the stacks and frames that a non-local jump may go to. Private to this folder. */
#pragma once

#include "calls/state.h"

/* The candidates that fit, which are considered in order of likelihood. */
struct choice {
	struct candidate best, second; /* valid if count is at least 1, and 2 */
	size_t count; /* 0, 1, or 2 for any more */
};

/* Only candidates that fit the first @returns of the returns that were read ahead count. */
struct choice candidates__choose(const struct call_stack *calls, const struct branch *branch,
				 size_t returns);
