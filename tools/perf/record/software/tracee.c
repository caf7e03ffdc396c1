// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/software/tracee.h"

#include <fcntl.h>
#include <unistd.h>

#include "record/launch/program.h"
#include "record/software/attached.h"
#include "record/software/tracee_crash.h"
#include "record/software/tracee_maps.h"
#include "record/software/tracee_notes.h"
#include "record/software/tracee_syscall.h"
#include "record/software/tracee_thread.h"

int tracee__add(struct software *software, struct tracee **added)
{
	struct tracee *tracee = calloc(1, sizeof(*tracee));
	int socket;

	if (!tracee || vector__push(&software->tracees, tracee)) {
		free(tracee);
		return -ENOMEM;
	}
	tracee->software = software;
	tracee->socket = -1;
	tracee->parent_pid = tracee->parent_tid = getpid();
	tracee->code.open_files = &software->code_files;
	*added = tracee;
	socket = channel__open(&tracee->socket);
	if (socket < 0)
		error__describe(software->error, "a socket for the engine: %s", strerror(-socket));
	return socket;
}

/* Returns the time of the last one's end. */
static uint64_t end_threads_but(struct tracee *tracee, size_t kept, uint64_t time)
{
	/* Their process ends, or runs a new program, only after each has done all its work. */
	time = max(time, tracee->thread_ended_at + 1);
	vector__for_each(thread, &tracee->threads)
		time = max(time, (*thread)->encoder.buffer.time + 1);
	while (tracee->threads.count > kept)
		tracee_thread__end(*vector__last(&tracee->threads), time++);
	return time;
}

void tracee__finish(struct tracee *tracee)
{
	if (!tracee->ended_cleanly)
		tracee__save_names(tracee);
	/* If it was killed or lives on, threads that wait have done so until now. */
	end_threads_but(tracee, 0,
			tracee->ended_cleanly ? 0 : calibration__now(&tracee->software->clock));
	vector__free(&tracee->threads);
	tracee__forget_jit_dump(tracee);
	mapped_code__clear(&tracee->code);
	found_process__free(&tracee->found);
	core_image__free(&tracee->core);
	if (tracee->socket >= 0)
		close(tracee->socket);
	free(tracee);
}

static int explain(struct tracee *tracee, int err)
{
	if (err == -EPROTO)
		error__describe(tracee->software->error,
				"process %d (%s) has written over the software engine's memory",
				tracee->pid, tracee->name);
	return err;
}

int tracee__catch_up(struct tracee *tracee)
{
	return explain(tracee, tracee__read_logs(tracee));
}

void tracees__cut(struct software *software)
{
	vector__for_each(tracee, &software->tracees)
		vector__for_each(thread, &(*tracee)->threads) {
			tracee_syscall__announce(*thread, 0);
			trace_buffer__cut(&(*thread)->encoder.buffer);
		}
}

int tracees__save(struct software *software)
{
	uint64_t now = calibration__now(&software->clock);
	int err = 0;

	vector__for_each(tracee, &software->tracees) {
		if (!err)
			err = tracee__catch_up(*tracee);
		vector__for_each(thread, &(*tracee)->threads)
			tracee_syscall__announce(*thread, now);
		tracee__save_names(*tracee);
	}
	tracees__cut(software);
	return err ?: output__save(&software->output, software->error);
}

int tracees__finish_triggered_save(struct software *software)
{
	return software->output.is_partly_saved ? tracees__save(software) : 0;
}

static int give_log(struct tracee_thread *thread, int *answer)
{
	struct software *software = thread->tracee->software;

	thread_log__close(&thread->log);
	*answer = thread_log__open(&thread->log);
	if (*answer < 0)
		return error__set(software->error, *answer, "%s: the engine's shared memory: %s",
				  software->output.path, strerror(-*answer));
	return 0;
}

/* The command itself gets no FORK record, and that of a process has the time of the request. */
static int start_thread(struct tracee *tracee, const struct question *question, int *answer)
{
	const struct engine_message *header = &question->message.header;
	const struct tracee_thread *creator = tracee__find_thread(tracee, header->number);
	struct record fork = { .kind = RECORD_FORK };
	uint64_t time = tracee__time_of(tracee, header);
	struct tracee_thread *thread;
	bool is_first = !tracee->pid;

	if (is_first) {
		tracee->own_pid = question->own_pid;
		tracee->pid = question->pid ?: question->own_pid;
		keeper__keep_child(&tracee->software->keeper, tracee->pid, tracee->parent_pid);
	}
	if (tracee__find_thread(tracee, question->own_tid) ||
	    is_first != (question->own_tid == tracee->own_pid))
		return -EPROTO;
	thread = tracee__add_thread(tracee, question->own_tid);
	if (!thread)
		return -ENOMEM;

	fork.task.parent_pid = is_first ? tracee->parent_pid : tracee->pid;
	fork.task.parent_tid = is_first ? tracee->parent_tid : tracee->pid;
	if (creator)
		fork.task.parent_tid = creator->tid;
	if (!is_first || tracee->forked_at)
		tracee_thread__emit(thread, is_first ? tracee->forked_at : time, fork);
	tracee_thread__emit(thread, time, (struct record){ .kind = RECORD_ITRACE_START });
	return give_log(thread, answer);
}

/* After an exec only the leader remains, whichever thread made the call. */
static int begin_program(struct tracee *tracee, const struct question *question, int *answer)
{
	const struct message *message = &question->message;
	uint64_t time = tracee__time_of(tracee, &message->header);
	struct tracee_thread *leader;
	int err;

	if (tracee->threads.count) {
		vector__for_each(thread, &tracee->threads)
			tracee_syscall__end_exec(*thread, time);
		time = end_threads_but(tracee, 1, time);
		tracee_syscall__leave(tracee->threads.items[0], time);
		encoder__restart(&tracee->threads.items[0]->encoder);
		mapped_code__clear(&tracee->code);
		tracee->has_markers = tracee->ended_cleanly = false;
		err = give_log(tracee->threads.items[0], answer);
	} else {
		err = start_thread(tracee, question, answer);
	}
	if (err)
		return err;
	leader = tracee->threads.items[0];
	tracee->software->ran = true;
	snprintf(tracee->name, sizeof(tracee->name), "%.15s", message->payload);
	tracee_thread__emit(leader, time,
			    (struct record){ .kind = RECORD_COMM, .comm = { tracee->name, true } });
	return 0;
}

static int fork_child(struct tracee_thread *thread, uint64_t time, int *answer)
{
	struct tracee *parent = thread->tracee, *child;

	*answer = tracee__add(parent->software, &child);
	if (*answer < 0)
		return *answer;
	child->parent_pid = parent->pid;
	child->parent_tid = thread->tid;
	child->forked_at = tracee_thread__split(thread, time);
	child->generates_code = parent->generates_code;
	child->has_markers = parent->has_markers;
	memcpy(child->name, parent->name, sizeof(child->name));
	return mapped_code__copy(&child->code, &parent->code);
}

static int take_fatal_signal(struct tracee_thread *thread, const struct question *question)
{
	struct tracee *tracee = thread->tracee;
	struct fatal_signal crash;
	int err;

	if (!tracee__note_crash(thread, &question->message.header, &crash) ||
	    !tracee->software->options->core)
		return 0;
	err = tracees__finish_triggered_save(tracee->software) ?: tracees__save(tracee->software);
	if (!err)
		tracee__dump_core(tracee, &crash, question);
	return err;
}

static void take_end(struct tracee *tracee, enum engine_obstacle obstacle)
{
	tracee__save_names(tracee);
	tracee->ended_cleanly = true;
	if (obstacle)
		warning("%s (process %d) runs on untraced: %s", tracee->name, tracee->pid,
			obstacle__describe(obstacle));
}

/* Sets @answer to the descriptor that the engine is to get, if any. */
static int take_question(struct tracee *tracee, const struct question *question, int *answer)
{
	const struct engine_message *header = &question->message.header;
	struct tracee_thread *thread = tracee__find_thread(tracee, question->own_tid);

	switch (header->type) {
	case ENGINE_BEGIN:
		return begin_program(tracee, question, answer);
	case ENGINE_THREAD:
		return start_thread(tracee, question, answer);
	case ENGINE_EXEC:
		*answer = open(tracee->software->engine, O_RDONLY | O_CLOEXEC);
		return 0;
	case ENGINE_REGISTERS:
		return tracee__note_registers(tracee, &question->message);
	case ENGINE_END:
		take_end(tracee, header->number);
		return 0;
	case ENGINE_MAP:
		return thread ? tracee__map(thread, question, answer) : -EPROTO;
	case ENGINE_FORK:
		return thread ? fork_child(thread, tracee__time_of(tracee, header), answer) :
				-EPROTO;
	case ENGINE_FATAL:
		return thread ? take_fatal_signal(thread, question) : -EPROTO;
	default:
		return -EPROTO;
	}
}

static int answer_question(struct tracee *tracee, struct question *question)
{
	const struct software *software = tracee->software;
	struct engine_answer answer = {
		.wants = (software->options->core ? ENGINE_WANTS_CORE : 0) |
			 (software->options->watch_roles ? ENGINE_WANTS_WATCH : 0) |
			 (software->options->watch_roles & SITE_ONLY ? ENGINE_WANTS_ONLY : 0) |
			 (software->options->no_stack_hints || !software->output.event->branches ?
				  0 :
				  ENGINE_WANTS_STACK_HINTS) |
			 (software->output.event->ptwrites ? ENGINE_WANTS_PTWRITE : 0),
	};
	const struct engine_message *header = &question->message.header;
	int fd = -1, err;

	if (software->keeper.pid && header->type == ENGINE_EXEC) {
		struct tracee_thread *thread = tracee__find_thread(tracee, question->own_tid);

		return thread ? attached__follow_exec(thread, question->message.payload, answer) :
				-EPROTO;
	}
	attached__add_file(tracee, question);
	err = take_question(tracee, question, &fd);
	attached__note_question(tracee, question);
	channel__answer(tracee->socket, answer, fd);
	if (header->type == ENGINE_END && header->number)
		keeper__release(&software->keeper, tracee->pid);
	return err;
}

int tracee__serve(struct tracee *tracee)
{
	struct question question;
	int found, err;

	do
		found = channel__receive(tracee->socket, &question);
	while (found > 0 && question.fd < 0 && question.message.header.type == ENGINE_NUDGE);

	err = found == -EPROTO ? found : tracee__read_logs(tracee);
	if (!err && found > 0)
		err = answer_question(tracee, &question);
	if (question.fd >= 0)
		close(question.fd);
	return explain(tracee, err) ?: found == -EPIPE;
}
