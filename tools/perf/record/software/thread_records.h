/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Puts records between the parts of a thread's trace. */
#pragma once

#include "record/software/state.h"

/* Splits its trace at about @time, and returns the exact time: see encoder__split(). */
uint64_t tracee_thread__split(struct tracee_thread *thread, uint64_t time);
/* Writes a record, for itself unless record.tid is set, between its trace so far and the rest. */
void tracee_thread__emit(struct tracee_thread *thread, uint64_t time, struct record record);
/* Emits a remark: see abi/remark.h. */
void tracee_thread__remark(struct tracee_thread *thread, uint64_t time, uint16_t type,
			   const void *payload, uint16_t size);
/* Writes a record with the time of the last split. */
void tracee_thread__write(const struct tracee_thread *thread, struct record *record);
