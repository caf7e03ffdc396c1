// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/software/window.h"

#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include "record/attach/refusal.h"
#include "record/software/attached.h"
#include "record/software/tracee.h"

static int name_process(pid_t pid, int err, const struct error *why, struct error *error)
{
	struct task_status status = proc__status(pid);

	return error__set(error, err, "cannot attach to process %d%s%s%s: %s", pid,
			  status.state ? " (" : "", status.name, status.state ? ")" : "",
			  error__message(why, err));
}

/* The id of any thread stands for its process. */
static pid_t process_of(pid_t tid)
{
	return proc__status(tid).pid ?: tid;
}

int window__check(const struct record_options *options, struct error *error)
{
	vector__for_each(pid, &options->pids) {
		struct error why = { 0 };
		int err = refusal__check_process(process_of(*pid), &why);

		if (err)
			return name_process(*pid, err, &why, error);
	}
	return 0;
}

static bool starts_with_command(const struct record_options *options)
{
	return !options->pids.count && !options->delay;
}

static int spawn_command(struct software *software, struct child *child)
{
	const struct record_options *options = software->options;
	struct child_setup setup = { .path = software->program,
				     .argv = (const char *const *)options->command,
				     .inherited_fd = -1,
				     .no_core = options->core,
				     .traced = starts_with_command(options),
				     .tracer = software->keeper.pid };

	return setup.path && !child->pid ? child__spawn(child, &setup, software->error) : 0;
}

int window__start(struct software *software, struct child *child)
{
	int err = keeper__start(&software->keeper, software->engine, software->error) ?:
			  child__start(child, NULL, software->error);
	sigset_t suspend;

	/* After Ctrl-Z, a process that is not in our job would soon wait for us. */
	sigemptyset(&suspend);
	sigaddset(&suspend, SIGTSTP);
	if (!err && software->options->pids.count)
		sigprocmask(SIG_BLOCK, &suspend, NULL);
	return err;
}

static int add_tracee(struct software *software, pid_t pid, int socket, struct found_process *found)
{
	struct tracee *tracee;
	int unused = socket < 0 ? socket : tracee__add(software, &tracee);

	if (unused >= 0) {
		close(unused);
		tracee->started = proc__start_time(pid);
		attached__adopt(tracee, socket, found);
		return 0;
	}
	if (socket >= 0)
		close(socket);
	found_process__free(found);
	return unused;
}

static int attach(struct software *software, pid_t pid, struct error *error)
{
	struct found_process found = { 0 };
	struct error why = { 0 };
	int err = add_tracee(software, pid, keeper__attach(&software->keeper, pid, &found, &why),
			     &found);

	return err ? name_process(pid, err, &why, error) : 0;
}

static int attach_to_named(struct software *software)
{
	struct pids done = { 0 };
	int err = 0;

	vector__for_each(named, &software->options->pids) {
		pid_t pid = process_of(*named);

		if (!err && !pids__have(&done, pid))
			err = attach(software, pid, software->error) ?: vector__push(&done, pid);
	}
	vector__free(&done);
	return err;
}

/* An attached process waits for us, and so forks no more while we look for its children. */
static int attach_to_descendants(struct software *software, pid_t pid)
{
	struct pids found = { 0 };
	int err = proc__children(pid, &found);

	for (size_t i = 0; !err && i < found.count; i++) {
		struct error error = { 0 };
		int failure = attach(software, found.items[i], &error);

		if (failure && failure != -ESRCH)
			warning("%s", error.message);
		err = proc__children(found.items[i], &found);
	}
	vector__free(&found);
	return err;
}

static int attach_to_command(struct software *software, pid_t pid)
{
	struct error error = { 0 };
	int err = attach(software, pid, &error);

	if (err == -ESRCH)
		return 0;
	return err ? error__set(software->error, err, "%s", error.message) :
		     attach_to_descendants(software, pid);
}

/* The child has stopped itself before its exec. */
static int attach_at_exec(struct software *software, struct child *child)
{
	struct found_process found = { 0 };
	struct error why = { 0 };
	int err;

	waitid(P_PID, child->pid, &(siginfo_t){ 0 }, WSTOPPED | WEXITED | WNOWAIT);
	err = keeper__watch_exec(&software->keeper, child->pid, child->pid, &why);
	kill(child->pid, SIGCONT);
	if (!err)
		err = add_tracee(software, child->pid,
				 keeper__attach_after_exec(&software->keeper, &found, &why),
				 &found);
	return err ? name_process(child->pid, err, &why, software->error) : 0;
}

static void wait_for_delay(uint64_t delay, struct child *child)
{
	uint64_t end = monotonic_now() + delay;

	while (!child->exited && monotonic_now() < end) {
		poll(&(struct pollfd){ child->signals, POLLIN, 0 }, 1,
		     milliseconds_until(end, INT_MAX));
		child__take_signals(child);
		child__poll(child);
	}
}

int window__open(struct software *software, struct child *child)
{
	const struct record_options *options = software->options;
	/* What a command asks of the named processes must be traced, so it waits for them. */
	int err = options->pids.count && !options->delay ? 0 : spawn_command(software, child);

	if (err)
		return err;
	if (starts_with_command(options))
		return attach_at_exec(software, child);
	wait_for_delay(options->delay, child);
	if (!child->exited)
		err = options->pids.count ? attach_to_named(software) :
					    attach_to_command(software, child->pid);
	if (!err && !software->tracees.count)
		warning("%s before the delay was over, so the recording is empty",
			child->pid ? "the command ended" : "we were stopped");
	return err;
}

static bool have_all_begun(const struct software *software)
{
	vector__for_each(tracee, &software->tracees)
		if ((*tracee)->found.threads.count)
			return false;
	return true;
}

static int begin(struct software *software, struct child *child)
{
	const struct record_options *options = software->options;

	software->window_end = options->duration ? monotonic_now() + options->duration : UINT64_MAX;
	vector__for_each(tracee, &software->tracees)
		if (!options->quiet && options->pids.count)
			notice("attached to %s (process %d)%s", (*tracee)->name, (*tracee)->pid,
			       software->program || options->duration ?
				       "" :
				       "; Ctrl-C ends the recording");
	return child->exited ? 0 : spawn_command(software, child);
}

int window__note_round(struct software *software, struct child *child)
{
	/* Saving the binaries may take a while, during which the threads wait. */
	if (software->keeper.pid && !software->window_end && have_all_begun(software))
		return begin(software, child);
	return 0;
}

bool window__is_over(const struct software *software, const struct child *child)
{
	return (!child->pid && !software->tracees.count) || !window__time_left(software, 1);
}

int window__time_left(const struct software *software, int most)
{
	return software->window_end ? milliseconds_until(software->window_end, most) : most;
}
