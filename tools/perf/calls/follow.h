/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Applies one branch to a call stack that is not reading ahead. Private to this folder. */
#pragma once

#include "calls/state.h"

/* @path gets the path that took the branch. An ambiguous jump starts to read ahead. */
int follow__branch(struct call_stack *calls, const struct branch *branch, uint64_t sample,
		   const struct call_path **path);
