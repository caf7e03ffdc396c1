/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "base/build_id.h"

/* A range of memory, as an mmap record describes it. */
struct mapping {
	uint64_t start, size;
	uint64_t offset; /* in the file */
	const char *path; /* bytes, as recorded; never NULL */
	struct build_id build_id; /* empty if the recording has none for the file */
	uint64_t device, inode; /* 0 if the record has none; then @build_id, if any, is its own */
	bool executable;
};
