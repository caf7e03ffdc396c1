/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a traced process leaves beside its trace: names for generated code. */
#pragma once

#include "record/software/state.h"

/* Copies its /tmp/perf-PID.map into the recording, if it has one. */
void tracee__save_perf_map(const struct tracee *tracee);
