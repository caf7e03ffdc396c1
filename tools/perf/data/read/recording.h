/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Reads a recording: a perf.data file, directory or pipe, or a core file that
 * holds one. Records come out ordered by time. Trace data does not come out as
 * records: it is indexed when the recording is opened, and read on demand.
 */
#pragma once

#include <sys/types.h>

#include "abi/tracing.h"
#include "base/error.h"
#include "data/format/metadata.h"
#include "data/format/record.h"

struct recording;

/* The buffers of one ring, in order: one thread's trace, or one CPU's. */
struct aux_queue {
	const struct aux_buffer *buffers;
	size_t count;
};

/* Strings are valid text, or NULL where the file does not say. */
struct recording_info {
	const char *path; /* for messages */
	mode_t mode; /* the input's permission bits */
	gid_t group;
	uint64_t size;
	bool swapped;
	const char *hostname, *os_release, *perf_version, *arch, *cpu_description, *cpuid;
	const char *command_line;
	const struct event *const *events;
	size_t event_count;
	const struct recorded_file *files;
	size_t file_count;
	const struct note *notes;
	size_t note_count;
	struct tracing_data tracing;

	uint32_t aux_type; /* enum auxtrace_type; 0 without AUXTRACE_INFO */
	const uint64_t *aux_parameters; /* AUXTRACE_INFO's private words */
	size_t aux_parameter_count;
	const struct aux_queue *aux_queues;
	size_t aux_queue_count;
	uint64_t aux_size; /* of all buffers */

	/* These change while records are read. */
	const char *damage; /* the first, with its offset; NULL while the input is whole */
	uint64_t unknown_records;
	uint64_t late_records; /* delivered after a newer one */
	uint64_t bytes_read; /* trace data aside; with aux_size it approaches size */
};

/* @path may be "-". Fails only where nothing at all can be read. */
int recording__open(struct recording **opened, const char *path, struct error *error);
/* The same for a descriptor, which the recording takes over. */
int recording__open_fd(struct recording **opened, int fd, const char *name, struct error *error);
void recording__close(struct recording *recording);

const struct recording_info *recording__info(const struct recording *recording);
const struct note *recording__note(const struct recording *recording, const char *key);
/* 0 if there is no such note. */
uint64_t recording__note_number(const struct recording *recording, const char *key);

/* Returns 1 and a record, 0 at the end, or -errno. Damage is no error: see the info. */
int recording__next(struct recording *recording, const struct record **record, struct error *error);

/* Reads exactly @size bytes of trace data. Any thread may call this. */
int recording__read_aux(const struct recording *recording, uint64_t position, void *bytes,
			size_t size);
