/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The engine's handler, which every signal goes to first. */
#pragma once

#include "engine/core/state.h"

void handler__on_signal(int number, siginfo_t *info, void *context);
