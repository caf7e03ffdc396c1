/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Collects and encodes the feature sections, which follow the records of a file. */
#pragma once

#include "base/hash.h"
#include "data/format/format.h"
#include "data/write/byte_buffer.h"
#include "data/write/layout.h"

/* The contents that are collected while records are written. All zeros is an empty set. */
struct feature_set {
	struct byte_buffer build_ids; /* encoded entries */
	struct hash known_files; /* those in @build_ids, by the hashes of path and build id */
	struct byte_buffer aux_index; /* a struct file_section for each AUXTRACE record */
	VECTOR(struct byte_buffer) notes; /* each an encoded note; no two have the same key */
};

/* Adds a file to the table of build ids, unless it is there. */
int feature_set__add_file(struct feature_set *set, const struct recorded_file *file);
/* A note replaces an earlier one of the same key. */
int feature_set__add_note(struct feature_set *set, const struct note *note);
/*
 * Appends the table of sections and the sections, and sets their bits in @header. They are to be
 * written right after the header's data section.
 */
void feature_set__encode(const struct feature_set *set, const struct writer_layout *layout,
			 struct file_header *header, struct byte_buffer *out);
void feature_set__free(struct feature_set *set);

/* Appends one entry of the section of notes. */
void note__encode(const struct note *note, struct byte_buffer *out);
