/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The catalog holds a recording's metadata: its events, build ids, notes,
 * tracepoint formats and the index of its trace data. A file keeps these in its
 * header and feature sections. A pipe, or a file from simpleperf, keeps them in
 * records anywhere in the data. So all is gathered before any record is delivered.
 */
#pragma once

#include "base/error.h"
#include "data/read/change_times.h"
#include "data/read/events.h"
#include "data/read/recording_info.h"
#include "data/read/truncation.h"

/* The most that we hold of one section, and of all names and tables together. */
#define SECTION_SIZE_MAX (256 << 20)
#define CATALOG_SIZE_MAX (512 << 20)

struct indexed_buffer {
	uint32_t ring; /* the recorder's index of the ring buffer that it came from */
	struct aux_buffer buffer;
};

/* All zeros is an empty one. */
struct catalog {
	struct recording_info info; /* its arrays are valid after catalog__finish() */
	struct events events;
	VECTOR(const char *) described_names; /* from FEATURE_EVENT_DESCRIPTIONS, by event index */
	VECTOR(struct recorded_file) files;
	struct hash files_by_path; /* points into @files; filled by catalog__finish() */
	VECTOR(struct note) notes;
	VECTOR(struct tracing_format) formats;
	VECTOR(struct indexed_buffer) buffers; /* catalog__finish() moves them to @queues */
	VECTOR(struct aux_queue) queues;
	struct truncations truncations;
	struct change_times changes;
	uint64_t bytes_charged; /* at most CATALOG_SIZE_MAX */
	bool has_rounds; /* a FINISHED_ROUND record was seen */
	bool is_directory; /* the header says that the records are in several files */
	struct arena arena; /* holds the strings and arrays that the fields point to */
};

/*
 * Every catalog__add_*() function, here and in other headers, returns -E2BIG past a limit, and
 * -EBADMSG for malformed input. What it had added before the malformed part stays.
 */
int catalog__add_build_id(struct catalog *catalog, uint16_t misc, struct cursor body);
int catalog__add_note(struct catalog *catalog, struct cursor key, struct cursor value);
int catalog__add_aux_info(struct catalog *catalog, struct cursor body);
/* @body is that of an AUXTRACE record; @position and @size are of its trace data. */
int catalog__add_aux_buffer(struct catalog *catalog, struct cursor body, uint64_t position,
			    uint64_t size);
/* Counts @size bytes of input against the limits: 0 or -E2BIG. */
int catalog__charge(struct catalog *catalog, uint64_t size);

/* Names the events and completes the info. Nothing may be added afterwards. */
int catalog__finish(struct catalog *catalog);
void catalog__free(struct catalog *catalog);

/* NULL if the recording has none for that file. */
const struct build_id *catalog__build_id(const struct catalog *catalog, const char *path,
					 uint16_t misc);
