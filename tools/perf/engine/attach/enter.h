/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Takes over a process that is already running: see abi/attach.h. */
#pragma once

#include "engine/core/state.h"

/* Runs while all other threads are stopped. */
_Noreturn void attach__prepare(struct attachment *attachment);
