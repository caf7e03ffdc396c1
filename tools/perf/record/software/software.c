// SPDX-License-Identifier: GPL-2.0-or-later
/* Starts the program under the engine, and serves its processes until it exits. */
#include "record/software/software.h"

#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/install.h"
#include "record/launch/child.h"
#include "record/launch/program.h"
#include "record/software/tracee.h"
#include "record/software/tracee_watch.h"
#include "record/software/window.h"

#define FLUSH_INTERVAL_MS 50
/* After a round that read this much of the logs, the next one comes after a pause. */
#define BUSY_LOG_BYTES (32 << 10)
#define BUSY_PAUSE_NS 50000
/* After one that read this much, there is no pause. */
#define BEHIND_LOG_BYTES (256 << 10)

/* The engine loads the program itself, so it gets the command's own arguments. */
static int start_engine(struct software *software, struct child *child, const char *program,
			int socket)
{
	struct child_setup setup = { .path = software->engine,
				     .argv = (const char *const *)software->options->command,
				     .inherited_fd = socket };
	char variable[sizeof(ENGINE_VARIABLE) + 32 + PATH_MAX];

	snprintf(variable, sizeof(variable), ENGINE_VARIABLE "%d,-1,%s", socket, program);
	setup.extra_variable = variable;
	return child__start(child, &setup, software->error);
}

/* Serving a tracee may add another and move the list, so it is walked by index. */
static int serve_all(struct software *software)
{
	bool all_have_pids = true;

	for (size_t i = 0; i < software->tracees.count;) {
		struct tracee *tracee = software->tracees.items[i];
		int gone = tracee__serve(tracee);

		if (gone < 0)
			return gone;
		if (gone) {
			software->tracees.items[i] =
				software->tracees.items[--software->tracees.count];
			keeper__release(&software->keeper, tracee->pid);
			tracee__finish(tracee);
		} else {
			all_have_pids &= tracee->pid != 0;
			i++;
		}
	}
	/* A FORK has the time of the parent's request, but waits for the child's pid. */
	if (all_have_pids)
		output__end_round(&software->output);
	return 0;
}

/* Returns the number of descriptors that are ready, or -errno. */
static int await_work(const struct software *software, const struct child *child)
{
	size_t count = software->tracees.count;
	struct pollfd *fds = calloc(count + 1, sizeof(*fds));
	int ready;

	if (!fds)
		return -ENOMEM;
	for (size_t i = 0; i < count; i++)
		fds[i] = (struct pollfd){ software->tracees.items[i]->socket, POLLIN, 0 };
	fds[count] = (struct pollfd){ child->signals, POLLIN, 0 };
	ready = poll(fds, count + 1,
		     window__time_left(software, count ? FLUSH_INTERVAL_MS : INT_MAX));
	if (ready < 0)
		ready = errno == EINTR ? 0 : -errno;
	free(fds);
	return ready;
}

/*
 * When a socket wakes us, the kernel moves us to the sender's CPU, and we would take turns
 * with the program. So while logs fill quickly, a timer wakes us. Reading them with no pause
 * would take the cache lines from the engine as it writes them.
 */
static int await_round(struct software *software, const struct child *child)
{
	uint64_t read = software->log_bytes_read;

	software->log_bytes_read = 0;
	if (read < BUSY_LOG_BYTES)
		return await_work(software, child);
	if (read < BEHIND_LOG_BYTES)
		nanosleep(&(struct timespec){ .tv_nsec = BUSY_PAUSE_NS }, NULL);
	return 0;
}

static bool is_traced(const struct software *software, pid_t pid)
{
	vector__for_each(tracee, &software->tracees)
		if ((*tracee)->pid == pid)
			return true;
	return false;
}

static int snapshot(struct software *software)
{
	int err = tracees__save(software);

	if (!err && !software->options->quiet)
		notice("saved the trace so far in %s", software->output.path);
	return err;
}

static int serve_until_exit(struct software *software, struct child *child)
{
	uint64_t flushed = monotonic_now();
	int err = 0, rounds_after_exit = 0;

	/* After the command has exited, its last packets may still be in its socket. */
	while (!err && !software->output.failure && !window__is_over(software, child) &&
	       (!child->exited ||
		(child->pid && is_traced(software, child->pid) && rounds_after_exit++ < 1000))) {
		err = child->exited ? 0 : await_round(software, child);
		if (err < 0)
			break;
		calibration__refine(&software->clock);
		err = serve_all(software) ?: tracees__finish_triggered_save(software);
		tracee_watch__report(software, false);
		if (child__take_signals(child) && !err)
			err = snapshot(software);
		child__poll(child);
		if (!err)
			err = window__note_round(software, child);
		if (monotonic_now() - flushed >= FLUSH_INTERVAL_MS * 1000000ULL) {
			tracees__cut(software);
			output__flush(&software->output);
			flushed = monotonic_now();
		}
	}
	return err;
}

/* Processes that outlive the command go on unrecorded, as under perf. */
static int finish_tracees(struct software *software, int err)
{
	vector__for_each(tracee, &software->tracees) {
		if (!err)
			err = tracee__catch_up(*tracee);
		tracee__finish(*tracee);
	}
	vector__free(&software->tracees);
	keeper__release_all(&software->keeper);
	return err;
}

static int start_traced(struct software *software, struct child *child, const char *program)
{
	struct tracee *first;
	int socket = tracee__add(software, &first), err;

	if (socket < 0)
		return socket;
	err = start_engine(software, child, program, socket);
	close(socket);
	return err;
}

static int run(struct software *software, int *status)
{
	const char *program = software->program;
	bool has_window = window__is_wanted(software->options);
	struct child child;
	int err = has_window ? window__start(software, &child) :
			       start_traced(software, &child, program);

	if (err)
		return finish_tracees(software, err);
	err = has_window ? window__open(software, &child) : 0;
	software->command_pid = child.pid;
	calibration__refine(&software->clock);

	err = finish_tracees(software, err ?: serve_until_exit(software, &child));
	if (!err && !has_window && !software->ran && !software->output.failure)
		err = error__set(software->error, -ENOEXEC,
				 "the software engine could not start %s", program);
	if (!err)
		err = output__save(&software->output, software->error);
	tracee_watch__report(software, true);
	keeper__finish(&software->keeper);
	if (err && child.pid && !child.exited)
		notice("recording has failed; waiting for the program to end");
	*status = child__finish(&child);
	return err;
}

int software__record(const struct record_options *options, const struct trace_event *event,
		     int *status, struct error *error)
{
	char engine[PATH_MAX], program[PATH_MAX];
	struct software software = { .options = options,
				     .engine = engine,
				     .program = options->command[0] ? program : NULL,
				     .vdso = -1,
				     .started = time(NULL),
				     .error = error };
	int err = install__path(engine, sizeof(engine), ENGINE_PROGRAM);

	if (err || access(engine, X_OK))
		return error__set(error, -ENOENT,
				  "this perf-db was built without its software engine: "
				  "build it on x86-64, without NO_VALGRIND=1");
	err = options->command[0] ? program__find(program, options->command[0], error) : 0;
	if (err)
		return err;
	/* With -p, a command only says how long to record. */
	err = options->pids.count ? window__check(options, error) : program__check(program, error);
	if (err)
		return err;
	calibration__start(&software.clock);
	err = output__open(&software.output, options, event, error);
	if (err)
		return err;
	binaries__init(&software.binaries, !options->no_cache);
	err = watcher__init(&software.watcher, options) ?: run(&software, status);
	tracee_watch__forget(&software);
	watcher__free(&software.watcher);
	keeper__finish(&software.keeper);
	if (software.vdso >= 0)
		close(software.vdso);
	hash__free(&software.code_files);
	binaries__free(&software.binaries);
	output__close(&software.output, !err);
	return err;
}
