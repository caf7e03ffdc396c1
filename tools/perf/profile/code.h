/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Decides which code a sample was in. A ring has no record of exec, dlopen or dlclose, and files
 * may have been rebuilt since, so an address alone could get the name of code that never ran.
 *
 * The evidence is the build id and offset that the BPF sampler notes, the sample's command name
 * and time, and the mappings at two moments: "saved", when sampling began, and "current".
 * A build id alone is not enough: some code has none, and the linker gives the same id to files
 * that differ only in their symbols.
 */
#pragma once

#include "base/build_id.h"
#include "base/hash.h"
#include "profile/bpf_layout.h"
#include "profile/maps.h"

/* The addresses around a sample that map the same code. */
struct code_range {
	uint64_t start, end, offset;
	const char *path; /* NULL if the code is not known */
	struct build_id build_id;
};

/* All zeros is one that knows nothing. */
struct code_finder {
	struct process_maps saved, current;
	bool has_saved; /* false for a ring that notes no build ids and saves no mappings */
	struct hash files_by_inode, files_by_id; /* of struct code_file, in @arena */
	struct arena arena;
	uint64_t realtime_offset; /* CLOCK_REALTIME less CLOCK_MONOTONIC, in nanoseconds */
};

/* Both texts are from maps__print(), and must outlive the finder. @saved may be NULL. */
int code_finder__init(struct code_finder *finder, char *saved, char *current);
void code_finder__free(struct code_finder *finder);
/* For a sample in user mode. The range always holds its ip. */
struct code_range code_finder__find(const struct code_finder *finder,
				    const struct profile_sample *sample);
