/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Prints the stacks at a crash. The trace knows the calls since its ring began, even if the
 * real stack is overwritten. The core's memory has the older ones, and the other threads.
 */
#pragma once

#include <stdio.h>

#include "crash/core_stacks.h"
#include "crash/history.h"

void stacks__print_crashed(FILE *out, const struct crash_history *history,
			   const struct crash *crash, const core_stacks *real);
void stacks__print_others(FILE *out, const struct crash *crash, const core_stacks *real);
