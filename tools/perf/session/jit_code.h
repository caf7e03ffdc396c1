/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Gives the machine the functions of the recording's jitdumps, each at its time.
 *
 * Time matters only where an address is used again, so a function that is the first
 * at its addresses is added as soon as the dump is found. If the clocks of the dump
 * and the recording differ, the functions that share an address get no names.
 */
#pragma once

#include "session/traced_samples.h"

struct waiting_function {
	const struct jit_function *function;
	struct thread *thread;
	size_t sequence; /* keeps the order of functions that have the same time */
};

struct jit_code {
	/* The owner sets these. The pointers are borrowed. */
	const struct recording *recording;
	const struct trace_format *format;
	struct traced_samples *traced;
	const char *symfs; /* may be NULL */

	VECTOR(struct found_dump *) dumps;
	VECTOR(struct waiting_function) waiting; /* the latest first */
	size_t sequence;
};

/* Reads the file that @thread has mapped, if it is a jitdump. Warns if that is unusable. */
int jit_code__on_mmap(struct jit_code *jit, struct thread *thread, const struct record *record);
/* Adds the functions up to @time. Before each, it delivers the trace that comes before it. */
int jit_code__advance(struct jit_code *jit, uint64_t time);
/* When the next function will be added; END_OF_TIME if none is waiting. */
uint64_t jit_code__next_time(const struct jit_code *jit);
void jit_code__free(struct jit_code *jit);
