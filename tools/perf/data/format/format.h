/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * perf.data, as far as <linux/perf_event.h> does not describe it.
 *
 * A file is a header, the attributes of its events with their ids, a section
 * of records, and a table of feature sections, one for each bit in the header.
 * A pipe has only the magic and its size, 16; all the rest comes as records.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define FILE_MAGIC "PERFILE2"
#define PIPE_HEADER_SIZE 16
#define FILE_HEADER_SIZE 104
#define RECORD_HEADER_SIZE 8
#define RECORD_SIZE_MAX 65535
#define FEATURE_BITS 256

/* In an entry of the table of build ids: the byte after the id is its size. */
#define MISC_BUILD_ID_SIZE (1 << 15)
/* The kind of TOOL_EVENT_UPDATE that names an event. */
#define EVENT_UPDATE_NAME 2

/* From kernels newer than our headers. */
#define RECORD_TYPE_DEFERRED_CALLCHAIN 22
#define CONTEXT_USER_DEFERRED ((uint64_t)-640)
#define BRANCH_SAMPLE_COUNTERS (1U << 19)

struct file_section {
	uint64_t offset, size;
};

/* Records that recorders write, and the kernel does not. */
enum tool_record_type {
	TOOL_ATTR = 64,
	TOOL_EVENT_TYPE = 65,
	TOOL_TRACING_DATA = 66,
	TOOL_BUILD_ID = 67,
	TOOL_FINISHED_ROUND = 68,
	TOOL_ID_INDEX = 69,
	TOOL_AUXTRACE_INFO = 70,
	TOOL_AUXTRACE = 71,
	TOOL_EVENT_UPDATE = 78,
	TOOL_FEATURE = 80,
	TOOL_COMPRESSED = 81,
	TOOL_COMPRESSED2 = 83,
	TOOL_LAST = 86,

	/* In these, the header's misc field is the upper half of the size. */
	SIMPLEPERF_FIRST = 32769,
	SIMPLEPERF_SPLIT = 32772,
	SIMPLEPERF_SPLIT_END = 32773,
	SIMPLEPERF_EVENT_ID = 32774,
	SIMPLEPERF_TRACING_DATA = 32777,
	SIMPLEPERF_LAST = 32778,
};

enum feature {
	FEATURE_TRACING_DATA = 1,
	FEATURE_BUILD_ID = 2,
	FEATURE_HOSTNAME = 3,
	FEATURE_OS_RELEASE = 4,
	FEATURE_VERSION = 5,
	FEATURE_ARCH = 6,
	FEATURE_CPU_COUNTS = 7,
	FEATURE_CPU_DESCRIPTION = 8,
	FEATURE_CPUID = 9,
	FEATURE_COMMAND_LINE = 11,
	FEATURE_EVENT_DESCRIPTIONS = 12,
	FEATURE_AUX_INDEX = 18,
	FEATURE_DIRECTORY = 24,
	FEATURE_SIMPLEPERF_FILES = 128,
	FEATURE_SIMPLEPERF_FILES2 = 132,
};

static inline bool record_type__is_simpleperf(uint32_t type)
{
	return type >= SIMPLEPERF_FIRST && type <= SIMPLEPERF_LAST;
}

static inline bool record_type__is_known(uint32_t type)
{
	return (type && type <= RECORD_TYPE_DEFERRED_CALLCHAIN) ||
	       (type >= TOOL_ATTR && type <= TOOL_LAST) || record_type__is_simpleperf(type);
}
