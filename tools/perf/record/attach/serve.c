// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/attach/serve.h"

#include <assert.h>
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "record/attach/exec.h"
#include "record/attach/inject.h"
#include "record/attach/messages.h"
#include "record/attach/real_stack.h"
#include "record/attach/refusal.h"
#include "record/launch/packet.h"

#define STOP_MILLISECONDS 5000
/* The keeper of a recorder that was killed a moment ago may still be at work. */
#define LOCK_PAUSE_MICROSECONDS 10000
#define LOCK_TRIES 200

struct kept_process {
	pid_t pid;
	struct engine_place place;
	int lock; /* keeps other keepers away; -1 for a child */
};

struct server {
	int socket;
	const char *engine_path;
	struct engine_image image;
	VECTOR(struct kept_process) kept;
	struct error release_error; /* the first */
	struct keeper_answer answer;
};

struct job {
	struct server *server;
	struct kept_process process;
	pid_t own_tid; /* of the thread whose exec comes first, or 0 */
	int status; /* -errno, or else 0; 1 once a release has taken the engine out */
	int socket;
	struct error error;
};

/* Only its end makes a thread stop tracing those that never came to a stop. */
static void run_in_own_thread(void *(*work)(void *), struct job *job)
{
	pthread_t thread;
	int err = pthread_create(&thread, NULL, work, job);

	if (err)
		job->status = -err;
	else
		pthread_join(thread, NULL);
}

static void send_answer(struct server *server, enum keeper_answer_type type, size_t used, int fd)
{
	struct packet packet = {
		{ { &server->answer, offsetof(struct keeper_answer, frames) + used } }, fd, 0
	};

	server->answer.type = type;
	packet__send(server->socket, &packet, 0);
}

static void send_done(struct server *server, int err, const struct error *error, int fd)
{
	server->answer.err = err;
	server->answer.error = *error;
	send_answer(server, KEEPER_DONE, sizeof(*error), fd);
}

static void send_process(struct server *server, const struct target *target,
			 const struct target_code *code)
{
	struct keeper_answer *answer = &server->answer;
	struct real_stacks stacks;

	vector__for_each(mapping, &code->mappings) {
		answer->address = mapping->attached.mapping.start;
		answer->is_generated = mapping->attached.source == CODE_GENERATED;
		send_answer(server, KEEPER_MAPPING, 0, mapping->fd);
	}
	real_stacks__open(&stacks, target->pid, code);
	vector__for_each(thread, &target->threads) {
		struct task_status status = proc__status(thread->tid);
		size_t count = real_stacks__unwind(&stacks, thread->tid, answer->frames);
		struct native_state state;

		/* An interrupted system call is made again, so the trace starts before it. */
		if (count && !target_thread__get_state(target, thread, &state))
			answer->frames[0] = state.rip | OPEN_CALL_IS_EXACT;
		answer->own_tid = status.own_tid;
		memcpy(answer->name, status.name, sizeof(answer->name));
		send_answer(server, KEEPER_THREAD, count * sizeof(*answer->frames), -1);
	}
	real_stacks__close(&stacks);
}

static int attach_stopped(struct job *job, struct target *target)
{
	struct injection injection = { &job->server->image, .socket = -1 };
	struct target_code code = { 0 };
	int err = target_code__read(&code, target) ?:
			  refusal__check_stopped(target, &code, &job->error);

	if (!err) {
		send_process(job->server, target, &code);
		err = inject__engine(&injection, target, &code, &job->error);
	}
	target_code__free(&code);
	job->process.place = injection.place;
	job->socket = injection.socket;
	return err;
}

static int await_exec(struct job *job, struct target *target)
{
	int err = exec__watch(target->pid, job->own_tid), status;

	if (err)
		return err;
	send_done(job->server, 0, &job->error, -1);
	status = exec__await(target, job->process.place.address);
	return status ? min(status, 0) : -ENOEXEC;
}

static void *attach(void *context)
{
	struct job *job = context;
	struct target target = { .pid = job->process.pid, .memory = -1 };
	int err = job->own_tid ? await_exec(job, &target) : 0;

	if (!err)
		err = target__stop(&target, STOP_MILLISECONDS) ?: target__open_memory(&target);
	if (!err)
		err = attach_stopped(job, &target);
	target__close(&target);
	job->status = err;
	return NULL;
}

static void *release_orphan(void *job)
{
	release__orphan(((struct job *)job)->process.pid);
	return NULL;
}

static int lock_process(struct kept_process *process, struct error *error)
{
	process->lock = proc__open(process->pid, ".", O_RDONLY);
	if (process->lock < 0)
		return process->lock;
	for (int tries = 0; tries < LOCK_TRIES; tries++) {
		if (!flock(process->lock, LOCK_EX | LOCK_NB) || errno != EWOULDBLOCK)
			return 0;
		usleep(LOCK_PAUSE_MICROSECONDS);
	}
	return error__set(error, -EBUSY, "another perf-db is recording it");
}

static void unlock_process(const struct kept_process *process)
{
	if (process->lock >= 0)
		close(process->lock);
}

/* @known is the process's entry, if it has one. */
static void take_attach(struct server *server, const struct keeper_order *order,
			struct kept_process *known)
{
	struct job job = { server, { order->pid, .lock = -1 }, order->own_tid, .socket = -1 };
	int err = 0;

	if (known)
		job.process = *known;
	else
		err = vector__reserve(&server->kept, server->kept.count + 1) ?:
			      lock_process(&job.process, &job.error);
	if (!err && !server->image.memory_size)
		err = engine_image__load(&server->image, server->engine_path, &job.error);
	if (!err && !known)
		run_in_own_thread(release_orphan, &job);
	if (!err) {
		run_in_own_thread(attach, &job);
		err = job.status;
	}
	if (!err)
		*(known ?: &server->kept.items[server->kept.count++]) = job.process;
	else if (!known)
		unlock_process(&job.process);
	send_done(server, err ? refusal__explain(order->pid, err, &job.error) : 0, &job.error,
		  job.socket);
	if (job.socket >= 0)
		close(job.socket);
}

static struct kept_process *find_kept(const struct server *server, pid_t pid)
{
	vector__for_each(process, &server->kept)
		if (process->pid == pid)
			return process;
	return NULL;
}

static void keep_child(struct server *server, pid_t pid, const struct engine_place *place)
{
	struct kept_process child = { pid, *place, -1 };

	/* Without memory, the child leaves by itself. */
	if (!find_kept(server, pid))
		(void)vector__push(&server->kept, child);
}

static void *release(void *context)
{
	struct job *job = context;

	job->status = release__engine(job->process.pid, &job->process.place);
	return NULL;
}

/* Returns whether the engine was there. */
static bool take_release(struct server *server, struct kept_process *process)
{
	struct job job = { server, .process = *process };

	assert(server->kept.items);
	*process = server->kept.items[--server->kept.count];
	run_in_own_thread(release, &job);
	unlock_process(&job.process);
	if (job.status >= 0 ||
	    refusal__explain(job.process.pid, job.status == -ETIMEDOUT ? -EBUSY : job.status,
			     &job.error) == -ESRCH)
		return job.status > 0;
	error__describe(&server->release_error,
			"process %d runs on untraced, but keeps the software engine's memory: %s",
			job.process.pid, error__message(&job.error, job.status));
	return true;
}

/* A child that was forked in the last moment has the engine, and the recorder never heard of it. */
static void release_with_children(struct server *server, struct kept_process *known)
{
	struct kept_process process = *known;
	struct pids children = { 0 };

	if (take_release(server, known))
		proc__children(process.pid, &children);
	vector__for_each(child, &children)
		keep_child(server, *child, &process.place);
	vector__free(&children);
}

static void take_order(struct server *server, const struct keeper_order *order)
{
	struct kept_process *known =
		find_kept(server, order->type == ORDER_KEEP_CHILD ? order->parent : order->pid);

	if (order->type <= ORDER_FOLLOW_EXEC)
		take_attach(server, order, known);
	else if (known && order->type == ORDER_KEEP_CHILD)
		keep_child(server, order->pid, &known->place);
	else if (known)
		take_release(server, known);
}

void serve__orders(int socket, const char *engine_path)
{
	struct server server = { .socket = socket, .engine_path = engine_path };
	struct keeper_order order;

	while (TEMP_FAILURE_RETRY(read(socket, &order, sizeof(order))) == sizeof(order))
		take_order(&server, &order);
	while (server.kept.count)
		release_with_children(&server, server.kept.items);
	send_done(&server, server.release_error.message[0] ? -EBUSY : 0, &server.release_error, -1);
	vector__free(&server.kept);
	free(server.image.bytes);
}
