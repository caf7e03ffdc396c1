/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Makes whole system calls from the software engine's remarks, or from raw_syscalls tracepoints. */
#pragma once

#include "calls/call_stack.h"
#include "session/output.h"

/* A sample of raw_syscalls:sys_enter or sys_exit. */
struct syscall_tracepoint {
	bool exits, is_32_bit;
	int64_t number, result;
	uint64_t args[SYSCALL_ARGS_MAX];
};

struct thread_syscall {
	struct syscall call; /* the thread's newest; it owns the paths */
	bool is_open; /* the sink has not had it yet */
	bool may_go_on; /* it was under way when last seen */
	bool is_remark;
};

struct syscalls {
	struct output *output;
	uint32_t arch; /* libseccomp's token, or 0 if it does not know the recording's */
	bool has_exits; /* the recording has the event sys_exit */
	VECTOR(struct thread_syscall *) threads;
	struct hash by_thread;
	struct hash names; /* by number and architecture */
	struct arena memory; /* of the threads' entries, and the names */
};

void syscalls__init(struct syscalls *syscalls, struct output *output);
void syscalls__free(struct syscalls *syscalls);

/* Returns false if the sample is of another event, or is cut short. */
bool syscall_tracepoint__read(struct syscall_tracepoint *fields, const struct sample *sample);

/* The payload is a struct syscall_remark. */
int syscalls__take_remark(struct syscalls *syscalls, const struct remark *remark);
/* The payload is a struct syscall_tracepoint. */
int syscalls__take_tracepoint(struct syscalls *syscalls, const struct remark *remark);
/* Gives the sink the call that the thread is in, and then its last stack. */
int syscalls__end_thread(struct syscalls *syscalls, const struct remark *end,
			 const struct stack_place *place, bool exits);
