/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * To follow an exec, the engine executes itself, with the program's arguments and
 * environment. The new engine finds the socket and the opened program in ENGINE_VARIABLE.
 */
#pragma once

#include "engine/core/state.h"

/* The arguments of execveat(). All pointers are into the program's memory. */
struct exec_request {
	int folder;
	uint64_t path, argv, environment;
	int flags;
};

/* Returns only if the exec fails. */
long exec__call(struct thread *thread, struct exec_request request);
