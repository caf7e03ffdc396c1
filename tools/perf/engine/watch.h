/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Follows the calls of watched functions (abi/watch.h), from their entry to their end. */
#pragma once

#include "engine/core/state.h"

/* The thread has branched to the site at its rip. */
void watch__enter(struct thread *thread);
/* Whether it is at a site that it has entered already, as after a signal or in a loop. */
bool watch__has_entered(const struct thread *thread);

/* A return or indirect jump at @pc is about to be logged. The rsp is the one after it. */
void watch__before_jump(struct thread *thread, uint64_t pc, uint64_t target);
/* It is in the log, and the thread is at its target. */
void watch__after_jump(struct thread *thread);
/* Whether jumps to its rip must keep coming to the engine. */
bool watch__needs_jumps(const struct thread *thread);
/* Ends the calls that the stack no longer holds, as after longjmp() or an exception. */
void watch__check_stack(struct thread *thread);
/* The stack pointer, which was @from, has been loaded, and a jump follows. */
void watch__switch_stack(struct thread *thread, uint64_t from);
/* The same, when Go's scheduler runs a goroutine. */
void watch__run_goroutine(struct thread *thread);

/* Mutes a thread that has no window open under --only. It is then outside its code. */
void watch__update_muting(struct thread *thread);
