/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The records of a perf.data file, parsed and in our byte order. Arrays are
 * aligned. Pointers last until the next record is read.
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

struct counter_value {
	const struct event *event; /* NULL if the id is unknown */
	uint64_t id, value, lost;
};

struct register_dump {
	uint64_t abi, mask;
	const uint64_t *values; /* one for each bit of the mask */
};

/* Fields that the event does not sample are 0; the period then comes from the event. */
struct sample_fields {
	uint64_t ip, addr, id, stream_id, period;
	uint64_t weight, transaction, data_src, phys_addr, cgroup;
	uint64_t data_page_size, code_page_size;
	uint16_t ins_lat, retire_lat;
	uint64_t time_enabled, time_running;
	const struct counter_value *counters; /* the whole group, in each member's sample */
	bool first_of_group; /* false for the further samples that one reading of a group gives */
	const uint64_t *callchain; /* leaf first, with PERF_CONTEXT_* markers */
	const struct perf_branch_entry *branch_stack;
	const void *raw; /* in the recorder's byte order */
	size_t counter_count, callchain_size, branch_stack_size, raw_size;
	struct register_dump user_regs, intr_regs;
	uint64_t user_stack_size, aux_size; /* of dumps that we do not decode */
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
};

struct record {
	enum record_kind kind;
	uint16_t misc;
	const struct event *event; /* never NULL for a sample */
	uint64_t time; /* 0 if there is none */
	uint64_t position; /* in the input; it compares with an aux_buffer's */
	int32_t cpu;
	int32_t pid, tid; /* the record's own fields where it has them, else its sample id's */
	union {
		struct sample_fields sample;
		struct {
			uint64_t start, size, offset;
			uint32_t prot;
			const char *path; /* bytes, not text */
			struct build_id build_id; /* from the record, or from the file's table */
		} mmap;
		struct {
			const char *name; /* bytes, not text */
			bool exec;
		} comm;
		struct {
			int32_t parent_pid, parent_tid;
		} task; /* FORK and EXIT */
		struct {
			bool out, preempted, cpu_wide;
			int32_t other_pid, other_tid; /* NO_PID unless cpu_wide */
		} context_switch;
		struct {
			uint64_t offset, size, flags;
		} aux;
		struct {
			uint64_t count;
		} lost;
		struct {
			uint64_t id, stream_id;
		} throttle;
		struct {
			uint64_t address;
			uint32_t size;
			bool removed;
			const char *name;
		} ksymbol;
		struct {
			uint64_t address;
			const uint8_t *bytes; /* the new ones */
			size_t size;
		} text_poke;
	};
};
