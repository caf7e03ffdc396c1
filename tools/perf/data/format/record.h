/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The records of a perf.data file, parsed and in this machine's byte order: what
 * the reader returns and the writer takes. In a record from the reader, arrays
 * are aligned, and pointers are valid until the next record is read.
 */
#pragma once

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/build_id.h"

#define NO_CPU (-1)
#define NO_PID (-1)

/* Something that was counted or traced: perf's "evsel". It lasts as long as its recording. */
struct event {
	struct perf_event_attr attr;
	const char *name; /* valid text, spelled as perf spells it */
	uint32_t index; /* from 0, dense */
};

/* One counter, as a sample with PERF_SAMPLE_READ reports it. */
struct counter_value {
	const struct event *event; /* NULL if the id is unknown */
	uint64_t id;
	uint64_t value; /* the total since the counter was opened */
	uint64_t lost; /* samples; 0 without PERF_FORMAT_LOST */
};

struct register_dump {
	uint64_t abi; /* PERF_SAMPLE_REGS_ABI_*; with NONE, the other fields are 0 */
	uint64_t mask; /* which registers were saved */
	const uint64_t *values; /* one for each set bit of the mask, lowest first */
};

/*
 * The fields of a sample, named after their PERF_SAMPLE_* bits. Those that the event does not
 * sample are 0, except the period, which then comes from the event's attribute.
 */
struct sample_fields {
	uint64_t ip, addr, id, stream_id, period;
	uint64_t weight, transaction, data_src, phys_addr, cgroup;
	uint64_t data_page_size, code_page_size;
	uint16_t ins_lat, retire_lat; /* latencies, from PERF_SAMPLE_WEIGHT_STRUCT */
	uint64_t time_enabled, time_running; /* of the counters, from PERF_SAMPLE_READ */
	const struct counter_value *counters; /* the whole group, in each member's sample */
	bool first_of_group; /* false for all but the first of the samples split from one record */
	const uint64_t *callchain; /* leaf first, with PERF_CONTEXT_* markers */
	const struct perf_branch_entry *branch_stack; /* newest first */
	const void *raw; /* a tracepoint's data, in the recorder's byte order */
	size_t counter_count, callchain_size, branch_stack_size, raw_size;
	struct register_dump user_regs, intr_regs;
	const void *user_stack; /* a copy of memory from the stack pointer up; not aligned */
	uint64_t user_stack_size; /* the part of it that is in use */
	uint64_t aux_size; /* only the size: such a piece of trace is not decoded */
};

enum record_kind {
	RECORD_SAMPLE,
	RECORD_MMAP, /* MMAP and MMAP2 */
	RECORD_COMM,
	RECORD_FORK,
	RECORD_EXIT,
	RECORD_SWITCH, /* SWITCH and SWITCH_CPU_WIDE */
	RECORD_ITRACE_START,
	RECORD_AUX,
	RECORD_LOST,
	RECORD_LOST_SAMPLES,
	RECORD_THROTTLE,
	RECORD_UNTHROTTLE,
	RECORD_KSYMBOL,
	RECORD_TEXT_POKE, /* in user mode: code that the software engine saw generated */
	RECORD_REMARK, /* see abi/remark.h */
};

struct record {
	enum record_kind kind;
	uint16_t misc; /* PERF_RECORD_MISC_*: the CPU mode, and flags */
	const struct event *event; /* never NULL for a sample */
	uint64_t time; /* 0 if there is none */
	uint64_t position; /* in the input, comparable with an aux_buffer's position */
	int32_t cpu; /* NO_CPU if the event does not sample it */
	int32_t pid, tid; /* from the record's body, or else its sample id, or else NO_PID */
	int32_t writer_pid,
		writer_tid; /* of a record that is no sample: its sample id's, or NO_PID */
	union { /* @kind says which member is valid */
		struct sample_fields sample;
		struct {
			uint64_t start, size;
			uint64_t offset; /* in the file */
			uint32_t prot; /* PROT_* */
			const char *path; /* bytes, not text */
			uint64_t device, inode; /* 0 if the record has a build id in their place */
			uint64_t inode_generation;
			bool is_mmap2; /* without it, the record has no device, inode or sharing */
			bool is_shared;
			struct build_id build_id; /* from the record, or from the file's table */
		} mmap;
		struct {
			const char *name; /* bytes, not text */
			bool exec; /* the name changed because of an exec */
		} comm;
		struct {
			int32_t parent_pid, parent_tid;
		} task; /* FORK and EXIT */
		struct {
			bool out; /* the thread leaves the CPU */
			bool preempted; /* only with @out: it is still runnable */
			bool cpu_wide; /* the record names the other thread too */
			int32_t other_pid, other_tid; /* NO_PID unless cpu_wide */
		} context_switch;
		struct {
			uint64_t offset, size; /* of new trace data, as in an aux_buffer */
			uint64_t flags; /* PERF_AUX_FLAG_* */
			bool gap_is_placed; /* truncated, and the next buffer has after_loss */
		} aux;
		struct {
			uint64_t count;
		} lost; /* LOST and LOST_SAMPLES */
		struct {
			uint64_t id, stream_id;
		} throttle; /* THROTTLE and UNTHROTTLE */
		struct {
			uint64_t address;
			uint32_t size;
			bool removed;
			const char *name;
		} ksymbol;
		struct {
			uint64_t address;
			const uint8_t *bytes; /* the new code */
			size_t size;
		} text_poke;
		struct {
			uint16_t type, size;
			const void *payload;
		} remark;
	};
};

/* Whether it changes maps or threads, or says which thread a CPU has. */
static inline bool record__changes_machine(const struct record *record)
{
	enum record_kind kind = record->kind;

	return kind == RECORD_MMAP || kind == RECORD_COMM || kind == RECORD_FORK ||
	       kind == RECORD_EXIT || kind == RECORD_SWITCH || kind == RECORD_ITRACE_START ||
	       kind == RECORD_KSYMBOL || kind == RECORD_TEXT_POKE;
}
