/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Takes the engine out of a process again: see abi/attach.h. */
#pragma once

#include "record/attach/target.h"

/* Where the engine is in a process that was attached to, and in those that it forks. */
struct engine_place {
	uint64_t address; /* of the struct attachment */
	uint64_t image; /* a stack ends here too */
	uint64_t token;
};

/*
 * The process's socket must be closed, or the engine leaving already. Returns 1 once the engine
 * is out, 0 if it was not there, or -errno.
 */
int release__engine(pid_t pid, const struct engine_place *place);
/*
 * If a recorder and its keeper were both killed, threads that have slept since are still in the
 * engine. This takes it out. Returns as release__engine().
 */
int release__orphan(pid_t pid);
/* Has the first thread remove the engine, whose state it then lacks. All must be stopped. */
int release__unload(struct target *target, const struct engine_place *place,
		    const struct attachment *attachment);
