/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The calls that were open when a thread's trace began. Private to this folder. */
#pragma once

#include "calls/state.h"

/* Opens a frame for each of calls->first_frames on the empty stack, if they lead to @ip. */
int open_calls__restore(struct call_stack *calls, uint64_t ip);
