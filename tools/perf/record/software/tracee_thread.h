/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One traced thread: its log becomes its trace, and the records that belong to it. */
#pragma once

#include "record/software/thread_records.h"

struct tracee_thread *tracee__find_thread(const struct tracee *tracee, int32_t own_tid);
/* It has no log yet, and no record. NULL when out of memory. */
struct tracee_thread *tracee__add_thread(struct tracee *tracee, int32_t own_tid);
/* Writes its EXIT record, takes it off its process's list, and frees it. */
void tracee_thread__end(struct tracee_thread *thread, uint64_t time);

/* Reads every log as far as it is written, and ends the threads that have exited. */
int tracee__read_logs(struct tracee *tracee);
int tracee__start_counting(struct tracee *tracee);

uint64_t tracee__time_of(const struct tracee *tracee, const struct engine_message *message);
