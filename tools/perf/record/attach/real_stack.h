/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Finds the calls that are open in a stopped process, with libdw. Only their addresses go into
 * the recording, since a copy of the stack would hold the program's data.
 */
#pragma once

#include <elfutils/libdwfl.h>

#include "abi/remark.h"
#include "record/attach/code.h"

struct real_stacks {
	Dwfl *dwfl; /* NULL if libdw has failed; each stack is then empty */
	const struct target_code *code;
};

void real_stacks__open(struct real_stacks *stacks, pid_t pid, const struct target_code *code);
void real_stacks__close(struct real_stacks *stacks);
/* Fills @frames as for REMARK_OPEN_CALLS, as far as the stack makes sense. Returns their number. */
size_t real_stacks__unwind(const struct real_stacks *stacks, pid_t tid,
			   uint64_t frames[OPEN_CALLS_MAX]);
