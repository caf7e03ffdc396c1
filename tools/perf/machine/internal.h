/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The whole of a machine and of a dso. For this folder only. */
#pragma once

#include <pthread.h>

#include "base/hash.h"
#include "machine/elf/elf_symbols.h"
#include "machine/elf/locate.h"
#include "machine/elf/ranges.h"
#include "machine/machine.h"
#include "machine/pokes.h"

enum dso_type {
	DSO_FILE,
	DSO_VDSO,
	DSO_ANONYMOUS,
	DSO_KERNEL,
	DSO_MODULE,
	DSO_KERNEL_SYMBOL, /* a BPF program or a trampoline */
};

struct dso_state {
	struct dso dso;
	enum dso_type type;
	const char *path; /* bytes, as recorded */
	struct build_id recorded_id;
	struct symbol unknown;
	struct pokes *pokes;
	uint32_t code_version;

	int32_t pid; /* anonymous memory: whose it is, */
	struct dso_state *forked_from; /* and whose it was */
	const char *anchor; /* the kernel: a symbol, and where it was in the recording */
	uint64_t anchor_address;

	pthread_mutex_t lock; /* for loading, naming and call frame information */
	bool loaded, lacked_code;
	const char *problem; /* why it could not be loaded */
	struct elf_file binary, debug;
	uint64_t bias; /* from the binary's addresses to the dso's: the kernel's relocation */
	struct eh_frame frames;
	struct symbol_table symbols;
	struct ranges generated; /* struct symbol, from a perf map */
	struct kallsyms *kallsyms;

	pthread_mutex_t lines_lock;
	bool lines_tried;
	struct source_lines *lines;
};

struct address_space {
	struct map_set *maps; /* NULL while there are none */
	struct dso_state *anonymous;
	int32_t pid;
	uint64_t number, changes;
};

struct perf_map_text {
	const char *text;
	size_t size;
};

struct machine_state {
	struct machine machine;
	struct search_paths paths;
	const char *kallsyms, *vmlinux;
	struct arena arena;

	struct hash threads; /* the latest, by tid */
	uint32_t thread_count;
	VECTOR(struct address_space *) spaces;
	struct address_space kernel_space; /* its changes count for every process */

	VECTOR(struct dso_state *) dsos;
	struct hash dsos_by_identity;
	struct dso_state *kernel;
	struct hash perf_maps; /* struct perf_map_text, by pid, or by the hash of a name and 1 */
};

static inline struct machine_state *machine__state(struct machine *machine)
{
	return container_of(machine, struct machine_state, machine);
}

static inline struct dso_state *dso__state(struct dso *dso)
{
	return container_of(dso, struct dso_state, dso);
}

/* dso_table.c. These find or make a dso, and return NULL when out of memory. */
struct dso_state *machine__user_dso(struct machine_state *machine, const struct mapping *mapping);
struct dso_state *machine__kernel_dso(struct machine_state *machine, const struct mapping *mapping);
struct dso_state *machine__new_anonymous_dso(struct machine_state *machine, int32_t pid);
struct dso_state *machine__new_symbol_dso(struct machine_state *machine, const char *name,
					  uint64_t start, uint64_t end);
bool mapping__is_anonymous(const struct mapping *mapping);

/* dso.c */
void dso__load(struct dso_state *dso);
/* From an offset in what was mapped to the dso's own address. */
uint64_t dso__address_of(struct dso_state *dso, uint64_t offset);
/* Returns 1 if bytes that could be read before have changed, 0 if not, or -ENOMEM. */
int dso__poke(struct dso_state *dso, uint64_t address, const uint8_t *bytes, size_t size);
void dso__release(struct dso_state *dso);

/* kernel.c and perf_map.c: the loaders of the dsos that are not plain files. */
int dso__load_kernel(struct dso_state *dso);
int dso__load_module(struct dso_state *dso);
int dso__load_perf_map(struct dso_state *dso);
/* Whether the recording had names for it. */
bool dso__load_saved_symbols(struct dso_state *dso);
/* Code from the memory image that came with the symbols, if there is one. */
size_t kallsyms__read_code(const struct kallsyms *kallsyms, uint64_t address, uint8_t *bytes,
			   size_t size);
void kallsyms__delete(struct kallsyms *kallsyms);

/* address_space.c */
struct address_space *address_space__new(struct machine_state *machine, int32_t pid);
int address_space__inherit(struct machine_state *machine, struct address_space *space,
			   const struct address_space *parent);
void address_space__clear(struct address_space *space);
