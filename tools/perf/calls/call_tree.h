/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Every distinct call stack of a trace, as a tree, with the cost of each. The
 * totals of functions and of call edges follow from it.
 */
#pragma once

#include "machine/dso.h"

struct cost {
	uint64_t branches, insns, time, period;
};

struct call_path {
	struct call_path *parent; /* NULL for the root */
	struct symbol *symbol;
	uint64_t ip; /* 0 unless the function is unknown */
	uint64_t id; /* from 1, the root; a parent's is lower */
	uint64_t calls;
	struct cost self;
};
