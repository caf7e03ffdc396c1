/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Calls, and the jumps that stand for them. Private to this folder.
 *
 * A call or a jump into a stub (a PLT entry or a thunk) is kept as a struct
 * transfer until control reaches a real function. It then counts as if it had
 * gone there directly. The stubs' own branches are charged to the caller.
 */
#pragma once

#include "calls/state.h"

int jumps__call(struct call_stack *calls, const struct branch *branch);
int jumps__jump(struct call_stack *calls, const struct branch *branch);
