// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * In each round the threads are stopped and looked at. A parked one stays so. One that is
 * blocked in a call of the program's is made to return to the engine, one that is in its code cache
 * gets a signal, and the rest run on.
 */
#include "record/attach/release.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define STOP_MILLISECONDS 2
#define FIRST_PAUSE_MICROSECONDS 200
#define LAST_PAUSE_MICROSECONDS 10000
#define ROUNDS_MAX 1000

static bool read_attachment(const struct target *target, const struct engine_place *place,
			    struct attachment *attachment)
{
	return !target__read(target, place->address, attachment, sizeof(*attachment)) &&
	       attachment->token == place->token;
}

static bool is_parked(const struct target_thread *thread, const struct engine_place *place)
{
	return thread->is_stopped && registers__are_parked(&thread->registers, place->address);
}

static void tell_to_leave(pid_t pid, pid_t tid, const struct engine_place *place)
{
	siginfo_t info = { .si_signo = SIGSEGV, .si_code = SI_QUEUE };

	memcpy(&info.si_value, &place->address, sizeof(place->address));
	syscall(SYS_rt_tgsigqueueinfo, pid, tid, SIGSEGV, &info);
}

/* Returns whether all are parked. */
static bool resume_unparked(struct target *target, const struct engine_place *place,
			    const struct attachment *attachment)
{
	/* The child of a vfork() leaves by itself, and may be running natively already. */
	bool has_engine = attachment->owner == proc__status(target->pid).own_tid;
	bool all_parked = true;

	vector__for_each(thread, &target->threads) {
		struct user_regs_struct *registers = &thread->registers;

		if (is_parked(thread, place))
			continue;
		all_parked = false;
		if (!thread->is_stopped)
			continue;
		/* Without its number, the kernel does not restart the call. */
		if (registers->rip == attachment->call_return &&
		    is_kernel_restart((long)registers->rax))
			registers->orig_rax = -1;
		else if (has_engine && registers->rip - place->address >= attachment->size)
			tell_to_leave(target->pid, thread->tid, place);
		target_thread__resume(thread);
	}
	return all_parked;
}

int release__unload(struct target *target, const struct engine_place *place,
		    const struct attachment *attachment)
{
	struct native_state start = native_state__for_call(attachment->unload_entry, place->address,
							   place->image);
	const struct target_thread *thread = target->threads.items;
	int err = target__run(thread, &start);
	struct attachment after;

	if (err || !read_attachment(target, place, &after) || !after.size)
		return err;
	return (int)target__call(thread, attachment->call_return - SYSCALL_INSTRUCTION_SIZE,
				 SYS_munmap, (uint64_t[6]){ place->address, after.size });
}

static int go_native(struct target *target, const struct engine_place *place,
		     const struct attachment *attachment)
{
	const struct target_thread *threads = target->threads.items;
	size_t count = target->threads.count;
	struct native_state *states = calloc(count, sizeof(*states));
	int err = states ? 0 : -ENOMEM;

	for (size_t i = 0; !err && i < count; i++)
		err = target__read(target, threads[i].registers.r9, &states[i], sizeof(*states));
	if (!err) {
		err = release__unload(target, place, attachment);
		for (size_t i = 0; i < count; i++)
			target_thread__set_state(&threads[i], &states[i]);
	}
	free(states);
	return err;
}

static int park_and_unload(struct target *target, const struct engine_place *place)
{
	unsigned int pause = FIRST_PAUSE_MICROSECONDS;
	struct attachment attachment;

	for (int round = 0; round < ROUNDS_MAX; round++) {
		int err = target__stop(target, STOP_MILLISECONDS);

		/* It has exited, or runs another program. */
		if (err == -ESRCH || !read_attachment(target, place, &attachment))
			return 1;
		if (attachment.abandoned)
			return -ETIMEDOUT;
		if (err && err != -ETIMEDOUT)
			return err;
		if (resume_unparked(target, place, &attachment) && !err)
			return go_native(target, place, &attachment) ?: 1;
		usleep(pause);
		pause = min(pause + pause / 4, LAST_PAUSE_MICROSECONDS);
	}
	return -ETIMEDOUT;
}

int release__engine(pid_t pid, const struct engine_place *place)
{
	struct target target = { .pid = pid, .memory = -1 };
	struct attachment attachment;
	int status = 0;

	if (!target__open_memory(&target) && read_attachment(&target, place, &attachment))
		status = park_and_unload(&target, place);
	target__close(&target);
	return status;
}

struct orphan_search {
	struct target target;
	struct attachment attachment;
};

static int find_orphan(void *context, const struct proc_mapping *mapping)
{
	struct orphan_search *search = context;
	struct attachment *found = &search->attachment;

	return mapping->prot == (PROT_READ | PROT_WRITE | PROT_EXEC) && !mapping->inode &&
	       !target__read(&search->target, mapping->start, found, sizeof(*found)) &&
	       found->address == mapping->start &&
	       found->threads == mapping->start + sizeof(*found) && !found->abandoned &&
	       found->keeper_pid && !proc__status(found->keeper_pid).has_memory;
}

int release__orphan(pid_t pid)
{
	struct orphan_search search = { .target = { .pid = pid, .memory = -1 } };
	const struct attachment *found = &search.attachment;
	int32_t keeper = getpid();
	int status = 0;

	if (!target__open_memory(&search.target) &&
	    proc__read_maps(pid, find_orphan, &search) > 0 &&
	    !target__write(&search.target, found->address + offsetof(struct attachment, keeper_pid),
			   &keeper, sizeof(keeper)))
		status = park_and_unload(&search.target,
					 &(struct engine_place){ found->address, found->image,
								 found->token });
	target__close(&search.target);
	return status;
}
