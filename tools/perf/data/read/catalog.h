/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Everything about a recording but its stream of records. A file keeps it in
 * its header and feature sections, a pipe and simpleperf in records, so it is
 * all gathered before the first record is delivered.
 */
#pragma once

#include "data/read/events.h"
#include "data/read/recording.h"
#include "data/read/source.h"

/* The most that we hold of one section, and of all names and tables together. */
#define SECTION_SIZE_MAX (256 << 20)
#define CATALOG_SIZE_MAX (512 << 20)

struct indexed_buffer {
	uint32_t ring;
	struct aux_buffer buffer;
};

/* All zeros is an empty one. */
struct catalog {
	struct recording_info info;
	struct events events;
	VECTOR(const char *) described_names; /* by the event's index */
	VECTOR(struct recorded_file) files;
	struct hash files_by_path;
	VECTOR(struct note) notes;
	VECTOR(struct tracing_format) formats;
	VECTOR(struct indexed_buffer) buffers;
	VECTOR(struct aux_queue) queues;
	uint64_t bytes_taken;
	bool has_rounds, is_directory;
	struct arena arena;
};

/*
 * These take in one piece each. They return -EBADMSG where it makes no sense, having kept what
 * did, and -E2BIG past a limit.
 */
int catalog__add_feature(struct catalog *catalog, uint64_t feature, struct cursor bytes);
int catalog__add_build_id(struct catalog *catalog, uint16_t misc, struct cursor body);
int catalog__add_tracing_data(struct catalog *catalog, struct cursor bytes);
int catalog__add_note(struct catalog *catalog, struct cursor key, struct cursor value);
int catalog__add_simpleperf_symbols(struct catalog *catalog, struct cursor bytes, bool newer);
int catalog__add_aux_info(struct catalog *catalog, struct cursor body);
int catalog__add_aux_buffer(struct catalog *catalog, struct cursor body, uint64_t position,
			    uint64_t size);
/* Counts @size bytes of input against the limit. */
int catalog__charge(struct catalog *catalog, uint64_t size);
bool catalog__wants_feature(uint64_t feature);

/* Completes the info. */
int catalog__finish(struct catalog *catalog);
void catalog__free(struct catalog *catalog);

/* NULL if the recording has none for that file. */
const struct build_id *catalog__build_id(const struct catalog *catalog, const char *path,
					 uint16_t misc);
