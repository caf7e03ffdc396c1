// SPDX-License-Identifier: GPL-2.0-or-later
#include "engine/core/state.h"

struct engine engine;

_Static_assert(offsetof(struct thread, registers.rflags) == THREAD_RFLAGS, "offsets.h");
_Static_assert(offsetof(struct thread, cursor) == THREAD_CURSOR, "offsets.h");
_Static_assert(offsetof(struct thread, engine_rsp) == THREAD_ENGINE_RSP, "offsets.h");
_Static_assert(offsetof(struct thread, trampoline) == THREAD_TRAMPOLINE, "offsets.h");
_Static_assert(offsetof(struct thread, requests) == THREAD_REQUESTS, "offsets.h");
_Static_assert(offsetof(ucontext_t, uc_mcontext.gregs[REG_RSP]) == CONTEXT_RSP, "offsets.h");
_Static_assert(offsetof(ucontext_t, uc_mcontext.gregs[REG_RIP]) == CONTEXT_RIP, "offsets.h");
