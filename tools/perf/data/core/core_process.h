/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a core that Linux wrote says about its process: how it died, and where its code was. */
#pragma once

#include "base/build_id.h"
#include "data/read/source.h"

struct core_region {
	uint64_t start, size;
	uint64_t position, dumped; /* of its first bytes in the core, and how many there are */
	uint64_t offset; /* in the mapped file */
	const char *path;
	bool executable;
	struct build_id build_id; /* of executable regions */
};

struct core_process {
	int32_t pid, crashed_tid;
	char name[17];
	int signal;
	uint64_t fault_address, ip;
	VECTOR(struct core_region) regions; /* by address */
	struct core_region *vdso;
	char *file_note; /* holds the paths */
};

/* Whatever the core lacks stays 0. Free the process even after a failure. */
int core_process__read(struct core_process *process, struct source *source);
void core_process__free(struct core_process *process);
