/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which function a branch calls. A PLT entry is looked through, as it is in the call tree. */
#pragma once

#include "calls/totals.h"
#include "source/activity.h"

struct callees {
	const struct activity *activity;
	struct hash functions; /* those that have totals, by symbol */
	struct hash resolvers; /* the functions that PLT headers lead to, by symbol */
	struct hash by_name; /* as @functions, by the hash of the name */
};

int callees__init(struct callees *callees, const struct activity *activity,
		  const struct totals *totals);
void callees__free(struct callees *callees);

/* The function that is entered through @symbol. NULL if that is unknown, or has no totals. */
struct symbol *callees__find(const struct callees *callees, struct symbol *symbol);
/*
 * Whether @function has source lines that were executed though it was never called. Hand-written
 * functions jump into the middle of each other. Stubs and the lazy resolver do not count.
 */
bool callees__is_borrowed_code(const struct callees *callees, const struct symbol *function);
/* The instructions that a branch to @target executes in a PLT entry; 0 if it is none. */
uint32_t callees__stub_insns(const struct callees *callees, struct location target);
