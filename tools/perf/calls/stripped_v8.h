/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A stripped V8 has no names and no unwind tables for its builtins, so they are all one unknown
 * symbol. The two places in them that matter to the call stack are known by their instructions.
 */
#pragma once

#include "machine/branch.h"

bool stripped_v8__is_builtin(struct location at);
/* Whether a jump that follows a new stack pointer is a throw, to a catch in a builtin. */
bool stripped_v8__throws_to_builtin(const struct branch *jump);
/* Whether @call is the interpreter's call of its first bytecode handler. */
bool stripped_v8__calls_handlers(struct location call);
/* Whether @target is where that call returns to. */
bool stripped_v8__ends_handlers(struct location target);
