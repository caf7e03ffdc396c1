/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Executable memory that a traced process maps. */
#pragma once

#include "record/software/state.h"

/* Takes an ENGINE_MAP: writes its record, saves its file, and tells the walkers. */
int tracee__map(struct tracee_thread *thread, const struct question *question, int *answer);
