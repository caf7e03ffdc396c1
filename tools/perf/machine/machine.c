// SPDX-License-Identifier: GPL-2.0-or-later
#include <stdio.h>

#include "machine/internal.h"

struct thread_state {
	struct thread thread;
	bool named; /* by a record, or by its parent */
	bool forked;
};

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

struct machine *machine__new(int32_t pid, const struct machine_options *options)
{
	struct machine_state *state = calloc(1, sizeof(*state));

	if (!state)
		return NULL;
	elf_version(EV_CURRENT);
	state->machine.pid = pid;
	state->paths.symfs = state->paths.os_release = "";
	state->paths.vdso = cursor__over(options->vdso, options->vdso_size);
	build_id__cache_root(state->paths.cache, sizeof(state->paths.cache));
	if (!copy_option(state, &state->paths.symfs, options->symfs))
		goto fail;
	/* The other options describe the host's kernel. */
	if (pid == HOST_PID &&
	    !(copy_option(state, &state->paths.os_release, options->os_release) &&
	      copy_option(state, &state->kallsyms, options->kallsyms) &&
	      copy_option(state, &state->vmlinux, options->vmlinux)))
		goto fail;
	return &state->machine;
fail:
	machine__delete(&state->machine);
	return NULL;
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
	vector__for_each(dso, &state->dsos)
		dso__release(*dso);
	vector__free(&state->spaces);
	vector__free(&state->dsos);
	hash__free(&state->threads);
	hash__free(&state->dsos_by_identity);
	hash__free(&state->perf_maps);
	arena__free(&state->arena);
	free(state);
}

/* @name is valid text that lasts, or NULL when there was no memory for it. */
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

/* With no @leader, it is a process of its own. */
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
		.space = leader ? leader->space : address_space__new(machine, tid),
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

/* Sets *@leader to NULL if the thread leads itself. */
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

/* A trace can mention a thread before the record of its birth is seen. */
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
	    address_space__inherit(state, thread->space, parent->space))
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
