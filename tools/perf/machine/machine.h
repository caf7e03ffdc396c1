/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A machine is a host or a guest: its threads and their address spaces, as the
 * records read so far describe them. A comm is a name that a thread had for a
 * time. Threads and comms last as long as the machine.
 *
 * Only one of our own threads may call the machine__ functions. Others may call
 * thread__resolve() and the dso__ functions, but not while an address space changes.
 */
#pragma once

#include "base/error.h"
#include "machine/code.h"
#include "machine/dso.h"
#include "machine/jit_dump.h"
#include "machine/mapping.h"

#define HOST_PID (-1)

struct comm {
	const char *name; /* valid text; ":TID" until a record names the thread */
	uint64_t start_time;
	bool exec; /* an exec set it */
};

struct thread {
	struct machine *machine;
	struct thread *leader; /* the main thread of its process; itself if the pid is unknown */
	int32_t pid, tid; /* @pid is -1 while it is unknown */
	struct comm *comm; /* the current one; never NULL */
	struct comm *exec_comm; /* valid in a leader: set by the last exec, or else its first */
	struct address_space *space; /* shared by the threads of a process */
	uint32_t index; /* counts the machine's threads from 0; a reused tid is a new thread */
};

/* Each pointer may be NULL. */
struct machine_options {
	const char *symfs;
	const char *kallsyms;
	const char *vmlinux;
	const char *recording_path; /* 'perf record --kcore' leaves a kcore_dir there */
	const char *hostname, *os_release; /* of the recording, to tell whether it was made here */
	const void *vdso; /* an image that came with the recording; it must outlive the machine */
	size_t vdso_size;
	bool raw_names; /* symbols are not demangled */
};

struct machine {
	int32_t pid; /* HOST_PID, or the guest's on its host */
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
/* Writes code that was generated or patched at run time. @thread is NULL for the kernel. */
int machine__poke(struct machine *machine, struct thread *thread, uint64_t address,
		  const uint8_t *bytes, size_t size);
/* Names generated code from now on. @function must outlast the machine's use. */
int machine__add_jit_function(struct machine *machine, struct thread *thread,
			      const struct jit_function *function, bool with_code);
/* Kernel code that came or went at run time, such as a BPF program. */
int machine__kernel_symbol(struct machine *machine, uint64_t address, uint32_t size,
			   const char *name, bool removed);
/* The saved text of /tmp/perf-PID.map, used in place of that file. It must outlive the machine. */
int machine__set_perf_map(struct machine *machine, int32_t pid, const char *text, size_t size);
/* Symbols to use if the dso with the long name @name is not found: a perf map of file offsets. */
int machine__set_saved_symbols(struct machine *machine, const char *name, const char *text,
			       size_t size);

/* Only a file with this code digest is used for the build id, which is in hexadecimal. */
int machine__set_code_digest(struct machine *machine, const char *build_id, uint64_t digest);

enum address_kind { ADDRESS_ANY, ADDRESS_USER, ADDRESS_KERNEL };

/* @map_end, unless NULL, gets the end of the mapping. */
struct location thread__resolve(const struct thread *thread, enum address_kind kind, uint64_t ip,
				uint64_t *map_end);
/* The code around @ip, which resolved to @at. It has no dso if @at has no symbol. */
struct code thread__code(const struct thread *thread, uint64_t ip, struct location at);
/* The mapping around @ip, less any parts that later ones replaced; false if there is none. */
bool thread__find_mapping(const struct thread *thread, enum address_kind kind, uint64_t ip,
			  struct mapping *found);

/* False too if the recording does not show it. */
bool thread__is_32_bit(const struct thread *thread);

/*
 * A key for caching answers about this thread's addresses. It is never 0, no two
 * address spaces of a machine share one, and it changes when code is unmapped,
 * replaced or overwritten.
 */
uint64_t thread__code_generation(const struct thread *thread);

/* Steps through the dsos whose code or names were needed but not found. Start *@position at 0. */
struct dso *machine__next_missing_dso(struct machine *machine, size_t *position);
