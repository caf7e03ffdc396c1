/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A tracepoint's sample goes to SYSTEM__NAME(), field by field, or else to trace_unhandled(). */
#pragma once

#include "python/state.h"

/* With @samples_are_rows, trace_unhandled() is never called. NULL when out of memory. */
struct tracepoint_handlers *tracepoint_handlers__new(struct script *script, bool samples_are_rows);
int tracepoint_handlers__call(struct tracepoint_handlers *handlers, const struct sample *sample);
void tracepoint_handlers__delete(struct tracepoint_handlers *handlers);

/* A field's value as perf reads it: 0 if there is no such field, and never sign-extended. */
uint64_t sample__tracepoint_number(const struct sample *sample, const char *name);
