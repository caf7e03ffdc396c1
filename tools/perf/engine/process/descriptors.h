/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The program's system calls on descriptors: they must not find the engine's socket. */
#pragma once

#include "engine/core/state.h"

/* close, close_range, dup, dup2, dup3, fcntl and fstat. */
long descriptors__call(struct thread *thread, long number, const uint64_t args[6]);
