/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * An exec removes the engine, so the keeper traces the thread that makes one, and attaches again
 * before the new program's first instruction. The kernel has then loaded that as usual.
 */
#pragma once

#include "record/attach/target.h"

/* Begins to trace the thread with this id in its own pid namespace, which keeps running. */
int exec__watch(pid_t pid, pid_t own_tid);
/*
 * Returns 1 if it has executed a program, and then target__stop() finds it at the start; 0 if the engine whose
 * struct attachment is at @attachment says that it could not; or -errno.
 */
int exec__await(struct target *target, uint64_t attachment);
