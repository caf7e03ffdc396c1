/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What happens when a signal ends a traced process. */
#pragma once

#include "record/valgrind/state.h"

/* Adds an ENGINE_REGISTERS, ENGINE_SEGMENT or ENGINE_AUXV to tracee->core. */
int vg_tracee__note_core_part(struct tracee *tracee, const struct engine_packet *packet,
			      int32_t tid);
/* Takes an ENGINE_FATAL. Returns whether it is now the recording's crash, and then fills @crash. */
bool vg_tracee__note_crash(struct tracee *tracee, const struct engine_packet *packet,
			   const struct tracee_thread *thread, struct fatal_signal *crash);
/* The recording must have been saved. @memory is the process's /proc/PID/mem. */
void vg_tracee__dump_core(struct tracee *tracee, const struct fatal_signal *crash, int memory);
/* The number of instructions in @size bytes. */
unsigned int count_instructions(const void *code, size_t size);
