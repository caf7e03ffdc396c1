// SPDX-License-Identifier: GPL-2.0-or-later
#include "machine/machine.h"

#include <stdio.h>

#include "machine/address_space.h"
#include "machine/kernel.h"

/* The low bits of a code generation count changes; the rest number the address space. */
#define CHANGE_BITS 36

struct machine_state {
	struct machine machine;
	struct arena arena;
	struct hash threads; /* by tid; only the latest thread with each */
	uint32_t thread_count;
	VECTOR(struct address_space *) spaces; /* of processes */
	struct address_space kernel_space; /* its changes count for every process */
	struct dso_table dsos;
};

struct thread_state {
	struct thread thread;
	bool named; /* its comm came from a record or from its parent */
	bool forked; /* the record of its fork has been seen */
};

static struct machine_state *machine__state(struct machine *machine)
{
	return container_of(machine, struct machine_state, machine);
}

static struct dso_sources *sources_of(struct machine_state *machine)
{
	return &machine->dsos.environment.sources;
}

static struct thread_state *thread__state(struct thread *thread)
{
	return container_of(thread, struct thread_state, thread);
}

static bool copy_option(struct machine_state *machine, const char **to, const char *from)
{
	if (from)
		*to = arena__copy(&machine->arena, from, strlen(from));
	return !from || *to;
}

static bool set_sources(struct machine_state *machine, const struct machine_options *options)
{
	struct dso_sources *sources = sources_of(machine);
	struct search_paths *paths = &sources->paths;
	char saved[PATH_MAX];

	sources->raw_names = options->raw_names;
	sources->is_host = machine->machine.pid == HOST_PID;
	paths->symfs = paths->os_release = "";
	paths->vdso = cursor__over(options->vdso, options->vdso_size);
	build_id__cache_root(paths->cache, sizeof(paths->cache));
	if (!copy_option(machine, &paths->symfs, options->symfs))
		return false;
	if (options->recording_path &&
	    kernel__find_kcore_dir(saved, options->recording_path, machine->machine.pid) &&
	    !copy_option(machine, &sources->kallsyms, saved))
		return false;
	/* The other options describe the host's kernel. */
	if (!sources->is_host)
		return true;
	/* With --symfs, the user says where the files are. */
	if (!*paths->symfs)
		file_identities__init(&machine->dsos.identities, options->recording_path,
				      options->hostname, options->os_release);
	return copy_option(machine, &paths->os_release, options->os_release) &&
	       copy_option(machine, &sources->kallsyms, options->kallsyms) &&
	       copy_option(machine, &sources->vmlinux, options->vmlinux);
}

struct machine *machine__new(int32_t pid, const struct machine_options *options)
{
	struct machine_state *state = calloc(1, sizeof(*state));

	if (!state)
		return NULL;
	elf_version(EV_CURRENT);
	state->machine.pid = pid;
	state->dsos.environment.machine = &state->machine;
	if (!set_sources(state, options)) {
		machine__delete(&state->machine);
		return NULL;
	}
	return &state->machine;
}

void machine__delete(struct machine *machine)
{
	struct machine_state *state;

	if (!machine)
		return;
	state = machine__state(machine);
	address_space__clear(&state->kernel_space);
	vector__for_each(space, &state->spaces)
		address_space__clear(*space);
	vector__free(&state->spaces);
	hash__free(&state->threads);
	hash__free(&sources_of(state)->maps_by_pid);
	hash__free(&sources_of(state)->maps_by_name);
	hash__free(&sources_of(state)->code_digests);
	dso_table__free(&state->dsos);
	arena__free(&state->arena);
	free(state);
}

/* @name is valid text that lasts as long as the machine. NULL means that allocating it failed. */
static int give_comm(struct machine_state *machine, struct thread *thread, const char *name,
		     uint64_t time, bool exec)
{
	struct comm *comm = name ? arena__alloc(&machine->arena, sizeof(*comm)) : NULL;

	if (!comm)
		return -ENOMEM;
	*comm = (struct comm){ .name = name, .start_time = time, .exec = exec };
	thread->comm = comm;
	if (exec || !thread__state(thread)->named)
		thread->exec_comm = comm;
	return 0;
}

struct thread *machine__find_thread(struct machine *machine, int32_t tid)
{
	return hash__find(&machine__state(machine)->threads, tid, 0);
}

static struct address_space *new_space(struct machine_state *machine, int32_t pid)
{
	struct address_space *space = arena__alloc(&machine->arena, sizeof(*space));

	if (!space || vector__push(&machine->spaces, space))
		return NULL;
	space->pid = pid;
	space->number = machine->spaces.count;
	return space;
}

/* With no @leader, the thread starts a process of its own. */
static struct thread *new_thread(struct machine_state *machine, struct thread *leader, int32_t pid,
				 int32_t tid)
{
	struct thread_state *state = arena__alloc(&machine->arena, sizeof(*state));
	struct thread *thread;
	char name[16] = "swapper";

	if (!state)
		return NULL;
	thread = &state->thread;
	*thread = (struct thread){
		.machine = &machine->machine,
		.leader = leader ?: thread,
		.pid = pid,
		.tid = tid,
		.space = leader ? leader->space : new_space(machine, tid),
		.index = machine->thread_count,
	};
	if (tid)
		snprintf(name, sizeof(name), ":%d", tid);
	if (!thread->space ||
	    give_comm(machine, thread, arena__copy(&machine->arena, name, strlen(name)), 0,
		      false) ||
	    hash__put(&machine->threads, tid, 0, thread))
		return NULL;
	machine->thread_count++;
	return thread;
}

/* Sets *@leader to NULL if the thread is its own leader. */
static int find_leader(struct machine *machine, int32_t pid, int32_t tid, struct thread **leader)
{
	*leader = NULL;
	if (pid == -1 || pid == tid)
		return 0;
	*leader = machine__find_thread(machine, pid);
	if (*leader && (*leader)->pid == -1)
		(*leader)->pid = pid;
	if (!*leader || (*leader)->pid != pid)
		*leader = new_thread(machine__state(machine), NULL, pid, pid);
	return *leader ? 0 : -ENOMEM;
}

struct thread *machine__thread(struct machine *machine, int32_t pid, int32_t tid)
{
	struct thread *thread = machine__find_thread(machine, tid), *leader;

	if (thread && (thread->pid != -1 || pid == -1))
		return thread;
	if (find_leader(machine, pid, tid, &leader))
		return NULL;
	if (!thread)
		return new_thread(machine__state(machine), leader, pid, tid);
	thread->pid = pid;
	if (leader) {
		thread->leader = leader;
		thread->space = leader->space;
	}
	return thread;
}

/* A trace can mention a thread before the record of its fork is seen. */
static bool awaits_fork(struct thread *thread, int32_t pid)
{
	const struct thread_state *state = thread__state(thread);

	return !state->named && !state->forked && (thread->pid == pid || thread->pid == -1);
}

struct thread *machine__fork(struct machine *machine, struct thread *parent, int32_t pid,
			     int32_t tid, bool copy_maps)
{
	struct machine_state *state = machine__state(machine);
	struct thread *thread = machine__find_thread(machine, tid);

	if (thread && thread == parent)
		return thread;
	if (thread && !awaits_fork(thread, pid))
		hash__remove(&state->threads, tid, 0);
	thread = machine__thread(machine, pid, tid);
	if (!thread)
		return NULL;
	thread__state(thread)->forked = true;
	if (!parent)
		return thread;
	if (thread__state(parent)->named) {
		if (give_comm(state, thread, parent->comm->name, parent->comm->start_time, false))
			return NULL;
		thread__state(thread)->named = true;
	}
	if (copy_maps && thread->leader == thread && thread->space != parent->space &&
	    address_space__inherit(thread->space, &state->dsos, parent->space))
		return NULL;
	return thread;
}

int machine__set_comm(struct machine *machine, struct thread *thread, const char *name,
		      uint64_t time, bool exec)
{
	struct machine_state *state = machine__state(machine);
	int err = give_comm(state, thread, arena__text(&state->arena, name, strlen(name)), time,
			    exec);

	if (err)
		return err;
	thread__state(thread)->named = true;
	if (exec)
		address_space__clear(thread->space);
	return 0;
}

static struct address_space *space_of(struct machine_state *machine, struct thread *thread)
{
	return thread ? thread->space : &machine->kernel_space;
}

int machine__map(struct machine *machine, struct thread *thread, const struct mapping *mapping,
		 struct dso **dso)
{
	struct machine_state *state = machine__state(machine);

	return address_space__map(space_of(state, thread), &state->dsos, mapping, dso);
}

int machine__poke(struct machine *machine, struct thread *thread, uint64_t address,
		  const uint8_t *bytes, size_t size)
{
	struct machine_state *state = machine__state(machine);

	return address_space__poke(space_of(state, thread), &state->dsos, address, bytes, size);
}

int machine__add_jit_function(struct machine *machine, struct thread *thread,
			      const struct jit_function *function, bool with_code)
{
	return address_space__add_jit_function(thread->space, &machine__state(machine)->dsos,
					       function, with_code);
}

int machine__kernel_symbol(struct machine *machine, uint64_t address, uint32_t size,
			   const char *name, bool removed)
{
	struct machine_state *state = machine__state(machine);

	if (removed)
		return address_space__remove_symbol(&state->kernel_space, address);
	return address_space__add_symbol(&state->kernel_space, &state->dsos, address, size, name);
}

static int save_text(struct machine_state *machine, struct hash *texts, uint64_t key,
		     const char *text, size_t size)
{
	struct cursor *saved = hash__find_or_add(texts, key, 0, &machine->arena, sizeof(*saved));

	if (!saved)
		return -ENOMEM;
	*saved = cursor__over(text, size);
	return 0;
}

int machine__set_perf_map(struct machine *machine, int32_t pid, const char *text, size_t size)
{
	struct machine_state *state = machine__state(machine);

	return save_text(state, &sources_of(state)->maps_by_pid, pid, text, size);
}

int machine__set_saved_symbols(struct machine *machine, const char *name, const char *text,
			       size_t size)
{
	struct machine_state *state = machine__state(machine);

	return save_text(state, &sources_of(state)->maps_by_name, hash__bytes(name, strlen(name)),
			 text, size);
}

int machine__set_code_digest(struct machine *machine, const char *build_id, uint64_t digest)
{
	struct machine_state *state = machine__state(machine);
	uint64_t *saved = hash__find_or_add(&sources_of(state)->code_digests,
					    hash__bytes(build_id, strlen(build_id)), 0,
					    &state->arena, sizeof(*saved));

	if (!saved)
		return -ENOMEM;
	*saved = digest;
	return 0;
}

struct dso *machine__next_missing_dso(struct machine *machine, size_t *position)
{
	return dso_table__next_missing(&machine__state(machine)->dsos, position);
}

static const struct address_space *kernel_space_of(const struct thread *thread)
{
	return &machine__state(thread->machine)->kernel_space;
}

bool thread__find_mapping(const struct thread *thread, enum address_kind kind, uint64_t ip,
			  struct mapping *found)
{
	if (kind != ADDRESS_KERNEL && address_space__find_mapping(thread->space, ip, found))
		return true;
	return kind != ADDRESS_USER &&
	       address_space__find_mapping(kernel_space_of(thread), ip, found);
}

struct location thread__resolve(const struct thread *thread, enum address_kind kind, uint64_t ip,
				uint64_t *map_end)
{
	struct location location = { 0 };
	uint64_t end = 0;
	bool found = kind != ADDRESS_KERNEL &&
		     address_space__resolve(thread->space, ip, &location, &end);

	if (!found && kind != ADDRESS_USER)
		address_space__resolve(kernel_space_of(thread), ip, &location, &end);
	if (map_end)
		*map_end = end;
	return location;
}

struct code thread__code(const struct thread *thread, uint64_t ip, struct location at)
{
	struct code code = { 0 };

	if (!at.symbol)
		return code;
	code.dso = at.symbol->dso;
	code.bias = ip - location__address(at);
	if (code.dso->is_written)
		code.patches = thread->space->patches;
	return code;
}

bool thread__is_32_bit(const struct thread *thread)
{
	return thread->space->is_32_bit;
}

uint64_t thread__code_generation(const struct thread *thread)
{
	const struct address_space *space = thread->space;

	return (space->number << CHANGE_BITS) + space->changes + kernel_space_of(thread)->changes;
}
