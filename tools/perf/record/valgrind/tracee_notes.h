/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a traced process leaves beside its trace: names for generated code, and Valgrind's log. */
#pragma once

#include "record/valgrind/state.h"

/* Copies its /tmp/perf-PID.map into the recording, if it has one. */
void vg_tracee__save_perf_map(const struct tracee *tracee);
/* Appends to tracee->log, as far as there is room. */
void vg_tracee__log(struct tracee *tracee, const char *text);
/* Shows the parts of the log that a user needs: all of it if the engine failed. */
void vg_tracee__show_log(const struct tracee *tracee);
