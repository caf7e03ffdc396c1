// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A request is a bit that a thread looks at before it enters the cache or starts a
 * system call. One that is in the cache already is interrupted with a SIGSEGV, which
 * the engine never lets the program block. The thread sets in_cache and then reads
 * its requests; the other sets a request and then reads in_cache; so one of the two
 * sees the other.
 */
#include "engine/core/requests.h"

#include "engine/core/log.h"

#define POLL_MICROSECONDS 20
/* Some seconds. It ends the wait for a thread that a debugger has stopped, or SIGKILL ended. */
#define POLLS_MAX 40000

bool requests__take_interruption(struct thread *thread, const siginfo_t *info)
{
	if (info->si_signo != SIGSEGV || info->si_code != SI_QUEUE)
		return false;
	if (!engine.attachment || info->si_ptr != engine.attachment)
		return info->si_ptr == &engine;
	thread__give_up(thread, OBSTACLE_NO_RECORDER);
	return true;
}

static bool interrupt(const struct thread *thread)
{
	siginfo_t info = { .si_signo = SIGSEGV, .si_code = SI_QUEUE };

	info.si_ptr = &engine;
	return !system_call(SYS_rt_tgsigqueueinfo, thread->process->pid, thread->tid, SIGSEGV,
			    &info);
}

static bool is_in_cache(const struct thread *thread)
{
	return __atomic_load_n(&thread->in_cache, __ATOMIC_SEQ_CST);
}

static void ask(struct thread *thread, enum request request)
{
	thread__request(thread, request);
	if (is_in_cache(thread) && !interrupt(thread))
		thread->in_cache = false; /* its process was killed */
}

void requests__flush_all(struct thread *self)
{
	int polls = 0;

	for (struct thread *thread = engine.threads; thread; thread = thread->next)
		ask(thread, REQUEST_FLUSH);
	for (struct thread *thread = engine.threads; thread; thread = thread->next)
		while (thread != self && is_in_cache(thread) &&
		       thread__is_asked(thread, REQUEST_FLUSH) && polls++ < POLLS_MAX)
			sleep_microseconds(POLL_MICROSECONDS);
}

static bool is_sibling(const struct thread *thread, const struct thread *self)
{
	return thread != self && thread->process == self->process;
}

void requests__leave_all(struct thread *self, bool ends_calls)
{
	for (struct thread *thread = engine.threads; thread; thread = thread->next) {
		if (!is_sibling(thread, self))
			continue;
		thread__request(thread, REQUEST_LEAVE);
		if (ends_calls || is_in_cache(thread))
			interrupt(thread);
	}
}

void requests__wait_while_paused(struct thread *self)
{
	unsigned int *pauser = &self->process->pauser, tid;

	thread__clear_request(self, REQUEST_PAUSE);
	log__interrupt(self, 0);
	while ((tid = __atomic_load_n(pauser, __ATOMIC_SEQ_CST)))
		futex__wait(pauser, tid, 0);
}

static bool is_any_sibling_inside(const struct thread *self)
{
	bool inside = false;

	lock__take(&engine.lock);
	for (struct thread *thread = engine.threads; thread; thread = thread->next)
		inside |= is_sibling(thread, self) &&
			  __atomic_load_n(&thread->log.inside, __ATOMIC_SEQ_CST);
	lock__release(&engine.lock);
	return inside;
}

void requests__pause_others(struct thread *self)
{
	struct process *process = self->process;

	lock__take(&engine.lock);
	while (process->pauser) {
		lock__release(&engine.lock);
		requests__wait_while_paused(self);
		lock__take(&engine.lock);
	}
	process->pauser = self->tid;
	thread__clear_request(self, REQUEST_PAUSE);
	for (struct thread *thread = engine.threads; thread; thread = thread->next)
		if (is_sibling(thread, self))
			ask(thread, REQUEST_PAUSE);
	lock__release(&engine.lock);
	for (int polls = 0; polls < POLLS_MAX && is_any_sibling_inside(self); polls++)
		sleep_microseconds(POLL_MICROSECONDS);
}

void requests__resume_others(struct thread *self)
{
	__atomic_store_n(&self->process->pauser, 0, __ATOMIC_SEQ_CST);
	futex__wake_all(&self->process->pauser);
}
