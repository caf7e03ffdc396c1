/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a recording holds besides its records: trace buffers, notes and build ids. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/build_id.h"

/* The kind of trace in a recording, as its AUXTRACE_INFO record numbers it. */
enum auxtrace_type {
	AUXTRACE_NONE,
	AUXTRACE_INTEL_PT,
	AUXTRACE_INTEL_BTS,
	AUXTRACE_ARM_CORESIGHT,
	AUXTRACE_ARM_SPE,
	AUXTRACE_SIMPLEPERF_CORESIGHT = 100,
};

/* One AUXTRACE record: a piece of trace data that the recorder copied from a ring buffer. */
struct aux_buffer {
	uint64_t position; /* of its bytes, for recording__read_aux() */
	uint64_t size; /* less than the record claims if the file is cut short */
	uint64_t offset; /* of its first byte, among all the bytes ever written to the ring */
	uint64_t reference; /* usually the TSC when it was saved */
	int32_t tid, cpu; /* -1 unless the ring belongs to one thread, or to one CPU */
	bool after_loss; /* the ring was full just before it, so trace is missing there */
};

/* A key and a value that perf-db adds to a recording. abi/notes.h lists the keys. */
struct note {
	const char *key;
	const char *value; /* any bytes; the reader puts a NUL after them */
	size_t size; /* of the value, without that NUL */
};

/* An entry of the table of build ids. */
struct recorded_file {
	const char *path; /* any bytes but NUL */
	struct build_id build_id;
	int32_t pid; /* a guest's, or -1 for the host */
	uint16_t cpumode; /* PERF_RECORD_MISC_USER, _KERNEL and so on */
};
