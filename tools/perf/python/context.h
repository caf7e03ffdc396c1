/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The perf_trace_context module: what a handler can ask about the sample that it was given. */
#pragma once

#include "python/state.h"

PyObject *context_module__init(void);
