/* SPDX-License-Identifier: GPL-2.0-or-later */
/* System calls that have a signal mask in force while they wait, or that wait for its signals. */
#pragma once

#include "engine/core/state.h"

long waits__call(struct thread *thread, long number, const uint64_t args[6]);
