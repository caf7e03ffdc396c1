/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Finds the open call of each remark (see abi/remark.h), and passes it on. A remark waits while
 * its thread's stack reads ahead, so only the remarks of one thread are sure to keep their order.
 */
#pragma once

#include "session/syscalls.h"
#include "session/thread_stacks.h"

struct remarks {
	struct output *output;
	struct thread_stacks *stacks;
	struct syscalls syscalls;
};

void remarks__init(struct remarks *remarks, struct thread_stacks *stacks);
void remarks__free(struct remarks *remarks);

int remarks__take_record(struct remarks *remarks, struct thread *thread,
			 const struct record *record);
/* Takes a sample of any tracepoint. Those of raw_syscalls count as remarks. */
int remarks__take_tracepoint(struct remarks *remarks, const struct sample *sample);
/* The thread exits. Due before its stack ends. */
int remarks__end_thread(struct remarks *remarks, struct thread *thread, uint64_t time);
/* The same for all other threads, when the recording ends. */
int remarks__end(struct remarks *remarks, uint64_t time);
