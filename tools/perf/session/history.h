/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What each traced thread did just before a sample: its last branches, and the return
 * addresses of its open calls. --itrace's letters l and g add them to samples, so that
 * those look like samples of a CPU with LBR, or like those of "perf record -g".
 *
 * The addresses are those that the thread's real stack holds, as in perf. So unlike the
 * call tree (see calls/), they include no tail calls, and know nothing of coroutines.
 */
#pragma once

#include "base/hash.h"
#include "session/call_chain.h"
#include "session/itrace.h"

struct history;

/* NULL when out of memory. @itrace must outlive it. */
struct history *history__new(const struct itrace_options *itrace);
void history__delete(struct history *history);

/* Takes each branch of the trace, even if it gives no sample. */
int history__add_branch(struct history *history, const struct thread *thread,
			const struct branch *branch);
/* The thread has exited, or runs another program. */
void history__forget(struct history *history, int32_t tid);

/* Counts a sample, and says whether it is one of those at the start that the letter s skips. */
bool history__skips_sample(struct history *history);
/* Gives @sample the chain and the branches that were asked for, valid until the next call. */
int history__complete_sample(struct history *history, struct sample *sample);
/* The number of the thread's open calls. */
size_t history__depth(const struct history *history, const struct thread *thread);
