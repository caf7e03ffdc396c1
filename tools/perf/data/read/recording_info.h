/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What is known about a recording as a whole, as opposed to its records. */
#pragma once

#include <sys/types.h>

#include "abi/tracing.h"
#include "data/format/metadata.h"
#include "data/format/record.h"

/* The buffers of one ring, in the order of the file: one thread's trace, or one CPU's. */
struct aux_queue {
	const struct aux_buffer *buffers;
	size_t count; /* at least 1 */
};

/* The features with lower numbers are those of perf 6.12. */
#define DESCRIBED_FEATURES 32

/* The file's header as it was written, only for showing it. In a pipe the numbers are 0. */
struct header_facts {
	uint64_t data_offset, data_size;
	uint32_t features; /* a bit for each that is present */
	struct feature_bytes {
		const void *bytes; /* unchecked, in the recorder's byte order; NULL if not kept */
		size_t size;
	} sections[DESCRIBED_FEATURES];
};

/*
 * Complete once the recording is open, except for the last four fields. Pointers are valid until
 * it is closed. Strings are valid text, or NULL where the file does not say.
 */
struct recording_info {
	const char *path; /* for messages */
	mode_t mode; /* the input's permission bits */
	gid_t group; /* the input's group */
	uint64_t size; /* in bytes, of all its files */
	bool swapped; /* the recorder was big-endian */
	const char *hostname, *os_release, *perf_version, *arch, *cpu_description, *cpuid;
	const char *command_line; /* the recorder's, joined with spaces */
	const struct event *const *events; /* by index */
	size_t event_count; /* at least 1 */
	const struct recorded_file *files; /* the table of build ids */
	size_t file_count;
	const struct note *notes;
	size_t note_count;
	struct tracing_data tracing;
	struct header_facts header;

	uint32_t aux_type; /* enum auxtrace_type; 0 without AUXTRACE_INFO */
	const uint64_t *aux_parameters; /* see enum aux_parameter; any number may be present */
	size_t aux_parameter_count;
	const struct aux_queue *aux_queues;
	size_t aux_queue_count;
	uint64_t aux_size; /* of all buffers */
	/* With a trace: when each record that changes maps or threads is, ascending. May be NULL. */
	const uint64_t *change_times;
	size_t change_count;

	/* These change while records are read. */
	const char *damage; /* describes the first found, with its offset; NULL if none was */
	uint64_t unknown_records; /* skipped because their type is not known */
	uint64_t late_records; /* delivered after a record with a later time */
	uint64_t bytes_read; /* without trace data; @bytes_read + @aux_size approaches @size */
};
