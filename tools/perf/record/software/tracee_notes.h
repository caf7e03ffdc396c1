/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a traced process leaves beside its trace: names for generated code. */
#pragma once

#include "record/software/state.h"

/* Copies its /tmp/perf-PID.map and its jitdump into the recording, if it has them. */
void tracee__save_names(struct tracee *tracee);
/* Call it for each file that is mapped. It keeps its own descriptor of a jitdump. */
void tracee__watch_jit_dump(struct tracee *tracee, int fd, const char *path);
void tracee__forget_jit_dump(struct tracee *tracee);
