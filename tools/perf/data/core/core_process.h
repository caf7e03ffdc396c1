/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a core that Linux wrote says about its process: how it died, and where its code was. */
#pragma once

#include "base/build_id.h"
#include "data/source.h"

/* A region is one mapping of the process: a PT_LOAD segment of the core. */
struct core_region {
	uint64_t start, size; /* in the process's memory */
	uint64_t position; /* of its contents in the core */
	uint64_t dumped; /* how many of its first bytes the core holds; at most @size */
	uint64_t offset; /* in the mapped file */
	const char *path; /* never NULL: "//anon" where no file is mapped */
	bool executable;
	struct build_id build_id; /* empty unless the region is executable and from an ELF file */
};

struct core_process {
	int32_t pid, crashed_tid;
	char name[17]; /* ends with a NUL */
	int signal;
	uint64_t fault_address; /* 0 if a process sent the signal */
	uint64_t ip; /* of the thread that crashed */
	VECTOR(struct core_region) regions; /* sorted by address */
	struct core_region *vdso; /* one of @regions, or NULL */
	char *file_note; /* a copy of NT_FILE, which the regions' paths point into */
};

/* Whatever the core lacks stays 0. Free the process even after a failure. */
int core_process__read(struct core_process *process, struct source *source);
void core_process__free(struct core_process *process);
