/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Makes blocks. */
#pragma once

#include "engine/code/cache.h"
#include "engine/code/source.h"

struct translation {
	enum source_result result;
	uint64_t fault_address; /* with SOURCE_NOT_EXECUTABLE */
	/* With SOURCE_READ: the offsets of the entry that was asked for, and of the ENTRY_PLAIN. */
	uint32_t entry, plain;
};

/*
 * Finds or makes an entry for the thread's rip. This may flush the cache, and write
 * messages, so the thread must be in its code as far as the log knows.
 */
struct translation translate__entry(struct thread *thread, enum entry_kind kind);
/* Translates the rip anew, after the check of the block at @stale has failed. */
struct translation translate__again(struct thread *thread, uint32_t stale);
/* Makes indirect jumps and unmatched returns to @pc exit. This too may flush the cache. */
void translate__trap_jumps(struct thread *thread, uint64_t pc);
void translate__flush(struct thread *thread);
