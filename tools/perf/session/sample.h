/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a session delivers. A pointer to one of these is valid only during the sink's callback. */
#pragma once

#include "abi/syscall_args.h"
#include "base/value.h"
#include "calls/step_batch.h"
#include "data/format/record.h"
#include "decode/trace.h"
#include "machine/machine.h"

/* The attr.type of events that a decoder synthesizes. Their config is an enum synth_config. */
#define PERF_TYPE_SYNTH 0x80000000U

/* What perf passes for a sample without PERF_SAMPLE_DATA_SRC. */
#define NO_DATA_SOURCE                                                                             \
	(PERF_MEM_S(OP, NA) | PERF_MEM_S(LVL, NA) | PERF_MEM_S(SNOOP, NA) | PERF_MEM_S(LOCK, NA) | \
	 PERF_MEM_S(TLB, NA) | PERF_MEM_S(LVLNUM, NA))

struct chain_frame {
	uint64_t ip;
	struct location location;
	bool follows_call; /* @ip is a return address, and not in the call instruction */
};

struct named_value {
	const char *name;
	struct value value;
};

/* A recorded sample, or a branch, an instruction or a synth event from a trace. */
struct sample {
	uint64_t id; /* from 1, in order of delivery */
	const struct event *event;
	struct thread *thread;
	uint64_t time; /* 0 in a trace without timestamps */
	int32_t cpu; /* or NO_CPU */
	uint8_t cpumode; /* PERF_RECORD_MISC_KERNEL... */
	uint32_t flags; /* enum branch_flag */
	uint64_t ip;
	uint64_t to_ip; /* a branch's target, or perf's "addr" */
	struct location at, to; /* of ip and to_ip; @to has no symbol if to_ip is not code */
	uint64_t period;
	uint64_t insns, cycles; /* since the thread's last branch sample; 0 in other samples */
	const struct call_path *path; /* NULL unless the session follows calls or call chains */
	const struct sample_fields *fields; /* never NULL; a synth event's data is its raw field */
	const struct chain_frame *chain; /* the recorded call chain, leaf first */
	size_t chain_size;
	bool chain_is_unwound; /* its frames in user space come from a stack dump */
	const struct tracepoint *tracepoint; /* the format of the raw field, or NULL */
};

/* Samples of ordinary branches, and the calls that ended among them. */
struct branch_batch {
	uint64_t first_id; /* of the first step's sample; the others follow on */
	const struct event *event;
	struct thread *thread; /* of the steps; a call names its own */
	int32_t cpu;
	const struct edge_table *edges;
	uint32_t edge_count; /* the steps' edges have numbers below this */
	struct step_batch steps;
};

struct context_switch {
	struct thread *thread; /* the one that the record is about */
	struct thread *other; /* the next or the previous on the CPU, or NULL */
	uint64_t time;
	int32_t cpu;
	bool out; /* @thread leaves the CPU */
	bool preempted; /* only with @out */
};

/* A gap in the trace, or a guess that the call stack had to make. */
struct trace_error {
	const char *kind; /* a short name that does not change: "lost-data", "no-code"... */
	const char *message;
	int code; /* perf's number for it, or 0 if perf has none */
	struct thread *thread; /* may be NULL */
	uint64_t sample_id; /* of the last sample before it */
	uint64_t ip, time;
	int32_t cpu;
};

struct crash {
	int signal;
	uint64_t address; /* that caused the fault */
	uint64_t ip;
	struct thread *thread;
	struct location at; /* of @ip */
};

struct marker {
	const char *text;
	const struct named_value *counters; /* integers: the thread's counts so far */
	size_t counter_count;
};

/* See abi/remark.h. */
struct remark {
	uint32_t type; /* enum remark_type */
	const void *payload; /* as the recording has it, so it may be of any size */
	size_t size;
	struct thread *thread;
	uint64_t time;
	uint64_t sample_id; /* of its thread's last branch; without one, of the last sample */
	const struct call_path *path; /* of the innermost open call; NULL if that is not known */
	uint64_t call_id; /* of that call, or 0 */
};

struct syscall {
	struct thread *thread;
	uint64_t time, duration;
	int64_t number, result;
	bool has_duration, has_result;
	const char *name; /* lasts as long as the session */
	uint64_t args[SYSCALL_ARGS_MAX];
	size_t arg_count;
	char *paths[2]; /* text, or NULL */
	uint64_t sample_id, call_id; /* these and @path are as in a remark */
	const struct call_path *path;
};

/* Where a thread is when it exits, or when the recording ends. */
struct last_stack {
	struct thread *thread;
	uint64_t time;
	const struct call_path *path; /* may be NULL */
	uint64_t call_id;
	const struct location *sites; /* where the innermost calls stand; a symbol may be NULL */
	size_t site_count;
	uint64_t last_branch_time; /* 0 if it is not known */
	bool in_kernel, exits;
	bool in_syscall; /* the one that the sink has just had */
};
