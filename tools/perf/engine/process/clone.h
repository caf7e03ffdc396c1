/* SPDX-License-Identifier: GPL-2.0-or-later */
/* New threads and processes. */
#pragma once

#include "engine/core/state.h"

/* The program's fork, vfork, clone and clone3. It returns only in the parent. */
long clone__call(struct thread *thread, long number, const uint64_t args[6]);
