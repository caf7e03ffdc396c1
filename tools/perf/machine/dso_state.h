/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The whole of a dso: how it is loaded and written to. For this folder only. */
#pragma once

#include <pthread.h>

#include "machine/contents.h"
#include "machine/file_identity.h"
#include "machine/location.h"
#include "machine/pokes.h"
#include "machine/sources.h"

enum dso_type {
	DSO_FILE,
	DSO_VDSO,
	DSO_ANONYMOUS, /* all the executable memory of one process that has no file */
	/* The types from here on belong to the kernel. */
	DSO_KERNEL,
	DSO_MODULE,
	DSO_KERNEL_SYMBOL, /* a BPF program or a trampoline */
};

/* What the dsos of one machine have in common. */
struct dso_environment {
	struct machine *machine;
	struct dso_sources sources;
	struct dso_state *kernel; /* NULL until the kernel is mapped */
};

struct dso_state {
	struct dso dso;
	const struct dso_environment *environment;
	const char *path; /* bytes, as recorded */
	struct build_id recorded_id; /* empty if the recording has none */
	struct symbol unknown;
	enum dso_type type;
	enum path_status path_status;
	struct pokes *pokes; /* NULL for a file: its patches belong to address spaces */
	uint32_t code_version;
	bool lacked_code; /* a read found no code, and there is no file; set atomically */

	/* Valid for DSO_ANONYMOUS. */
	int32_t pid;
	struct dso_state *forked_from; /* the parent process's, or NULL */
	size_t inherited_jit_count; /* how many of its @jit_functions there were at the fork */
	VECTOR(const struct jit_function *) jit_functions; /* all that were added, in order */

	/* Valid for DSO_KERNEL. */
	struct kernel_anchor anchor;

	pthread_mutex_t lock; /* for loading, naming symbols and call frame information */
	bool loaded; /* the next two are valid; read and set atomically */
	const char *problem; /* why it could not be loaded, or NULL */
	struct dso_contents contents;

	pthread_mutex_t lines_lock; /* for the next two, and for lines from @contents.go_table */
	bool lines_tried;
	struct source_lines *lines; /* NULL before @lines_tried, or if there is no DWARF */
};

static inline struct dso_state *dso__state(struct dso *dso)
{
	return container_of(dso, struct dso_state, dso);
}

/* Does nothing after the first call. Any thread may call it. */
void dso__load(struct dso_state *dso);
/* Copies up to @size bytes of code, with the pokes applied, and returns how many there are. */
size_t dso__read_patched(struct dso_state *dso, uint64_t address, uint8_t *bytes, size_t size);
/* Converts an offset in the mapped file to the dso's own address. */
uint64_t dso__address_of(struct dso_state *dso, uint64_t offset);
/* For DSO_ANONYMOUS: 0 or -ENOMEM. */
int dso__add_jit_function(struct dso_state *dso, const struct jit_function *function);
/* Call it before a poke. */
void dso__mark_written(struct dso_state *dso);
/* Frees what @dso holds, but not @dso itself. */
void dso__release(struct dso_state *dso);
