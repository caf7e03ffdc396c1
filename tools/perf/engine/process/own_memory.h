/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Through /proc/self/mem, a program can change code that is not mapped as writable. */
#pragma once

#include "engine/core/state.h"

/* The program has opened the string at @path for writing. */
void own_memory__after_open(const struct thread *thread, uint64_t path, int fd);
void own_memory__before_close(int fd);
/* After any system call that has a positive result. */
void own_memory__after_call(struct thread *thread, long number, const uint64_t args[6], long size);
