/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What happens when a signal ends a traced process. */
#pragma once

#include "record/software/state.h"

/* Adds the thread of an ENGINE_REGISTERS to tracee->core. */
int tracee__note_registers(struct tracee *tracee, const struct message *message);
/* Takes an ENGINE_FATAL. Returns whether it is now the recording's crash, and then fills @crash. */
bool tracee__note_crash(const struct tracee_thread *thread, const struct engine_message *message,
			struct fatal_signal *crash);
/* The recording must have been saved. @fatal is the ENGINE_FATAL, not yet answered. */
void tracee__dump_core(struct tracee *tracee, const struct fatal_signal *crash,
		       const struct question *fatal);
