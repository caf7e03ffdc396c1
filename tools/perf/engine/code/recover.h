/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Turns thread->registers, as the CPU had them somewhere in the cache, into the program's
 * at the boundary between two of its instructions, and makes the log agree.
 */
#pragma once

#include "engine/code/cache.h"

/*
 * @offset is in a block, or in the routine that logs the time. The shadow stack may be
 * wrong afterwards, so a message must follow.
 */
void recover__at_offset(struct thread *thread, uint32_t offset);
/*
 * Returns false if an indirect branch was undone, since its target is not canonical. The CPU
 * faults on such a branch, not at its target.
 */
bool recover__at_exit(struct thread *thread, const struct exit *exit);
