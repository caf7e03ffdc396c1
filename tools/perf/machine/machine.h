/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The threads and address spaces of a host or a guest, as the records so far
 * describe them. Threads and comms last as long as the machine.
 *
 * One thread calls the machine__ functions. Between two that change an address
 * space, other threads may call thread__resolve() and the dso__ functions.
 */
#pragma once

#include "base/error.h"
#include "machine/dso.h"

#define HOST_PID (-1)

struct comm {
	const char *name; /* valid text; ":TID" until a record names the thread */
	uint64_t start_time;
	bool exec;
};

struct thread {
	struct machine *machine;
	struct thread *leader; /* the main thread of its process; itself if the pid is unknown */
	int32_t pid, tid;
	struct comm *comm;
	struct comm *exec_comm; /* of a leader: the last that exec set, or else its first */
	struct address_space *space; /* shared by the threads of a process */
	uint32_t index; /* from 0, dense; a tid that is used again is a new thread */
};

struct machine_options {
	const char *symfs; /* each may be NULL */
	const char *kallsyms;
	const char *vmlinux;
	const char *os_release; /* of the recording, to tell whether this kernel is the same */
	const void *vdso; /* an image that came with the recording; it must outlive the machine */
	size_t vdso_size;
};

struct machine {
	int32_t pid; /* HOST_PID, or the guest's on its host */
};

struct mapping {
	uint64_t start, size, offset;
	const char *path; /* bytes, as recorded */
	struct build_id build_id;
	bool executable;
};

struct machine *machine__new(int32_t pid, const struct machine_options *options);
void machine__delete(struct machine *machine);

/* Finds or makes a thread; NULL when out of memory. @pid may be -1, for unknown. */
struct thread *machine__thread(struct machine *machine, int32_t pid, int32_t tid);
struct thread *machine__find_thread(struct machine *machine, int32_t tid);

/*
 * A new thread, with its parent's name. A new process also gets a copy of its
 * parent's maps if @copy_maps. NULL when out of memory.
 */
struct thread *machine__fork(struct machine *machine, struct thread *parent, int32_t pid,
			     int32_t tid, bool copy_maps);
/* An exec also empties the address space. */
int machine__set_comm(struct machine *machine, struct thread *thread, const char *name,
		      uint64_t time, bool exec);
/* Replaces whatever the mapping overlaps. @thread is NULL for the kernel and its modules. */
int machine__map(struct machine *machine, struct thread *thread, const struct mapping *mapping,
		 struct dso **dso);
/* Code that was generated or patched at run time. @thread is NULL for the kernel's. */
int machine__poke(struct machine *machine, struct thread *thread, uint64_t address,
		  const uint8_t *bytes, size_t size);
/* Kernel code that came or went at run time, such as a BPF program. */
int machine__kernel_symbol(struct machine *machine, uint64_t address, uint32_t size,
			   const char *name, bool removed);
/* The saved text of /tmp/perf-PID.map, used in place of that file. It must outlive the machine. */
int machine__set_perf_map(struct machine *machine, int32_t pid, const char *text, size_t size);
/* The same lines, with offsets, for a file that may not be found. @name is its long name. */
int machine__set_saved_symbols(struct machine *machine, const char *name, const char *text,
			       size_t size);

enum address_kind { ADDRESS_ANY, ADDRESS_USER, ADDRESS_KERNEL };

/* @map_end, unless NULL, gets the end of the mapping. */
struct location thread__resolve(const struct thread *thread, enum address_kind kind, uint64_t ip,
				uint64_t *map_end);
/* What is left of the mapping around @ip; false if there is none. */
bool thread__find_mapping(const struct thread *thread, enum address_kind kind, uint64_t ip,
			  struct mapping *found);

/*
 * A number, never 0, under which answers about this thread's addresses can be
 * cached. No two address spaces of a machine share one, and it changes when
 * code is unmapped, replaced or overwritten.
 */
uint64_t thread__code_generation(const struct thread *thread);

/* The dsos that were asked for code or names and had none to give, in order of mapping. */
struct dso *machine__next_missing_dso(struct machine *machine, size_t *position);
