/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Attaching and leaving interrupt system calls, and keep the kernel from making them again.
 * This decides in its place whether the program is to see that.
 */
#pragma once

#include "engine/core/state.h"

/*
 * Takes what a call gave, and returns its result or RESTART. If the thread is leaving,
 * thread->restart then says how the kernel is to go on with the call.
 */
long restart__decide(struct thread *thread, long result);
