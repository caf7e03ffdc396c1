/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "python/state.h"

/* Makes the signals that stop perf-db raise KeyboardInterrupt too: 0, or -1 with an exception. */
int signals__forward(void);
void signals__restore(void);
