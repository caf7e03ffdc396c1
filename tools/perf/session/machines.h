/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The host and the guests of a recording, and the thread that is on each of the host's CPUs. */
#pragma once

#include "base/hash.h"
#include "base/vector.h"
#include "data/format/record.h"
#include "machine/machine.h"

struct machines {
	struct machine *host;
	VECTOR(struct machine *) guests; /* in the order of their first records */
	bool tracks_cpus; /* only a branch trace needs @on_cpu, which otherwise stays empty */
	struct hash on_cpu; /* (cpu, 0) -> the struct thread that was last switched in */
	/* Unless NULL, this is told of each change to @on_cpu. */
	void (*on_switch_in)(void *context, int32_t cpu, struct thread *thread);
	void *on_switch_context;
};

void machines__free(struct machines *machines);

/* Finds or adds the machine that a record is about. NULL when out of memory. */
struct machine *machines__of_record(struct machines *machines, const struct record *record);

/* A thread of the host is now on @cpu, which may be NO_CPU. */
int machines__switch_in(struct machines *machines, int32_t cpu, int32_t pid, int32_t tid);
/* NULL if no record has said. */
struct thread *machines__thread_on_cpu(const struct machines *machines, int32_t cpu);
