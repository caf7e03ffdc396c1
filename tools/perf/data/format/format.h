/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The parts of the perf.data format that <linux/perf_event.h> does not describe.
 *
 * A file holds, in this order:
 *
 *	a header
 *	the attributes and ids of its events
 *	the data section, which is a sequence of records
 *	the feature sections, after a table of their offsets and sizes
 *
 * A feature section holds one kind of metadata, such as the build ids. The header
 * has a bit for each that is present.
 *
 * A pipe has a header of 16 bytes, the magic and that size. All the rest comes as records.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define MAGIC_SIZE 8
#define FILE_MAGIC "PERFILE2"
#define SWAPPED_FILE_MAGIC "2ELIFREP"
#define OLD_FILE_MAGIC "PERFFILE" /* up to Linux 3.3; the same in both byte orders */
#define PIPE_HEADER_SIZE 16
#define FILE_HEADER_SIZE 104
#define RECORD_HEADER_SIZE 8
#define RECORD_SIZE_MAX 65535
#define FEATURE_BITS 256
#define FEATURE_WORDS (FEATURE_BITS / 64)

/* In the misc field of a build id's entry: the byte after the id holds the id's size. */
#define MISC_BUILD_ID_SIZE (1 << 15)
/* The kind of TOOL_EVENT_UPDATE that names an event. */
#define EVENT_UPDATE_NAME 2

/* From kernels newer than our headers. */
#define RECORD_TYPE_DEFERRED_CALLCHAIN 22
#define CONTEXT_USER_DEFERRED ((uint64_t)-640)
#define BRANCH_SAMPLE_COUNTERS (1U << 19)

struct file_section {
	uint64_t offset, size; /* in bytes; the offset counts from the magic */
};

/* As today's perf writes it on this machine. The reader also takes shorter and swapped ones. */
struct file_header {
	char magic[MAGIC_SIZE];
	uint64_t size; /* of this header */
	uint64_t attr_size; /* of an entry of @attrs: an attribute, then the section of its ids */
	struct file_section attrs;
	struct file_section data; /* its size is 0 until the recorder finishes the file */
	struct file_section event_types; /* obsolete */
	uint64_t features[FEATURE_WORDS]; /* a bit for each enum feature that is present */
};

_Static_assert(sizeof(struct file_header) == FILE_HEADER_SIZE, "perf's layout");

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
	FEATURE_TOTAL_MEMORY = 10,
	FEATURE_COMMAND_LINE = 11,
	FEATURE_EVENT_DESCRIPTIONS = 12,
	FEATURE_BRANCH_STACK = 15,
	FEATURE_PMU_TYPES = 16,
	FEATURE_GROUPS = 17,
	FEATURE_AUX_INDEX = 18,
	FEATURE_SAMPLE_TIMES = 21,
	FEATURE_DIRECTORY = 24,
	FEATURE_BPF_PROGRAMS = 25,
	FEATURE_BPF_TYPES = 26,
	FEATURE_COMPRESSION = 27,
	FEATURE_CPU_PMU_CAPABILITIES = 28,
	FEATURE_SIMPLEPERF_FILES = 128,
	FEATURE_SIMPLEPERF_FILES2 = 132,
};

static inline bool file_magic__matches(const void *bytes, size_t size)
{
	return size >= MAGIC_SIZE && (!memcmp(bytes, FILE_MAGIC, MAGIC_SIZE) ||
				      !memcmp(bytes, SWAPPED_FILE_MAGIC, MAGIC_SIZE) ||
				      !memcmp(bytes, OLD_FILE_MAGIC, MAGIC_SIZE));
}

static inline bool record_type__is_simpleperf(uint32_t type)
{
	return type >= SIMPLEPERF_FIRST && type <= SIMPLEPERF_LAST;
}

static inline bool record_type__is_known(uint32_t type)
{
	return (type && type <= RECORD_TYPE_DEFERRED_CALLCHAIN) ||
	       (type >= TOOL_ATTR && type <= TOOL_LAST) || record_type__is_simpleperf(type);
}
