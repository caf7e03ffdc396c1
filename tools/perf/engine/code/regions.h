/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A region is a range of the program's memory that is or was executable, and that the
 * recorder has been told of. Hold engine.lock for all of these.
 */
#pragma once

#include "engine/core/state.h"

struct region {
	uint64_t start, end;
	bool executable;
	bool generated; /* see generated.h; otherwise the bytes are an ELF file's, or the vdso's */
	bool translated; /* some thread may have unchecked blocks from it */
};

/* The executable region that holds @pc, or NULL. It is valid until regions change. */
struct region *regions__find(uint64_t pc);
bool regions__overlap(uint64_t start, uint64_t end);
/* It changes whenever the recorder is told of a region. */
unsigned int regions__generation(void);

/* New executable memory, which replaces any other. @fd is its file, or NO_FD. */
void regions__add(struct thread *thread, struct engine_mapping mapping,
		  enum engine_code_source source, int fd);
void regions__remove(struct thread *thread, uint64_t start, uint64_t end);
void regions__protect(struct thread *thread, uint64_t start, uint64_t end, int prot);
