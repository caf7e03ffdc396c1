/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a session delivers. Pointers to these structures last for one call of the sink. */
#pragma once

#include "base/value.h"
#include "calls/call_tree.h"
#include "data/format/record.h"
#include "decode/trace.h"
#include "machine/machine.h"

/* The attr.type of events that a decoder makes up. Their config is an enum synth_config. */
#define PERF_TYPE_SYNTH 0x80000000U

/* What perf passes for a sample without PERF_SAMPLE_DATA_SRC. */
#define NO_DATA_SOURCE                                                                             \
	(PERF_MEM_S(OP, NA) | PERF_MEM_S(LVL, NA) | PERF_MEM_S(SNOOP, NA) | PERF_MEM_S(LOCK, NA) | \
	 PERF_MEM_S(TLB, NA) | PERF_MEM_S(LVLNUM, NA))

struct chain_frame {
	uint64_t ip;
	struct location location;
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
	uint64_t time;
	int32_t cpu;
	uint8_t cpumode; /* PERF_RECORD_MISC_KERNEL... */
	uint32_t flags; /* enum branch_flag */
	uint64_t ip, to_ip; /* to_ip is a branch's target, or perf's "addr" where that is code */
	struct location at, to;
	uint64_t period, insns, cycles;
	const struct call_path *path; /* NULL unless the session follows calls or call chains */
	const struct sample_fields *fields; /* never NULL; a synth event's data is its raw field */
	const struct chain_frame *chain; /* the recorded call chain, leaf first, no markers */
	size_t chain_size;
	const struct tracepoint *tracepoint; /* the format of the raw field, or NULL */
};

struct context_switch {
	struct thread *thread; /* the one that the record is about */
	struct thread *other; /* the next or the previous on the CPU, or NULL */
	uint64_t time;
	int32_t cpu;
	bool out, preempted;
};

/* A gap in the trace, or a guess that the call stack had to make. */
struct trace_error {
	const char *kind; /* a short name that does not change: "lost-data", "no-code"... */
	const char *message;
	int code; /* perf's number for it, or 0 if perf has none */
	struct thread *thread; /* may be NULL */
	uint64_t sample_id; /* the last before it */
	uint64_t ip, time;
	int32_t cpu;
};

struct crash {
	int signal;
	uint64_t address, ip;
	struct thread *thread;
	struct location at;
};

struct marker {
	const char *text;
	const struct named_value *counters; /* integers; running totals of the thread */
	size_t counter_count;
};
