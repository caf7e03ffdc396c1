/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The watched calls of coroutines that no thread is running. They are kept under a key: the
 * goroutine, or else the stack pointer at which the coroutine was left.
 */
#pragma once

#include "engine/core/state.h"

/* Copies the open calls, in place of any that had this key. False if there is no room. */
bool suspended__add(const struct watch *watch, uint64_t key);

/* These move a coroutine's calls into @watch, which is empty, and return their key; or 0. */
uint64_t suspended__take_goroutine(struct watch *watch, uint64_t goroutine);
uint64_t suspended__take_at(struct watch *watch, uint64_t rsp);
