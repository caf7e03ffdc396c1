// SPDX-License-Identifier: GPL-2.0-or-later
/* Starts the program under the engine, and serves its processes until it exits. */
#include "record/valgrind/software.h"

#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/install.h"
#include "record/launch/child.h"
#include "record/launch/program.h"
#include "record/valgrind/tracee.h"

#define STACK_SIZE_MAX (1ULL << 30)
#define CALIBRATION_NS 3000000
#define FLUSH_INTERVAL_MS 50

static const char *const valgrind_options[] = {
	"--tool=perf-db",
	"--command-line-only=yes",
	"--quiet",
	"--log-fd=-1", /* the engine sends the log to us */
	"--vgdb=no",
	"--trace-children=yes",
	"--fair-sched=yes",
	"--max-threads=4096",
	"--run-libc-freeres=no",
	"--run-cxx-freeres=no",
	"--sigill-diagnostics=no",
	/* A handler that resumes after a fault, and a core, need every register to be right. */
	"--px-default=allregs-at-mem-access",
};

static uint64_t monotonic_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

static uint64_t read_tsc(void)
{
#ifdef __x86_64__
	return __builtin_ia32_rdtsc();
#else
	return monotonic_now();
#endif
}

/* Takes the quickest of a few tries, since we may be preempted between the two clocks. */
static struct tsc_calibration read_both_clocks(void)
{
	struct tsc_calibration best = { 0 };
	uint64_t least = UINT64_MAX;

	for (int i = 0; i < 8; i++) {
		uint64_t before = read_tsc(), now = monotonic_now(), took = read_tsc() - before;

		if (took < least) {
			least = took;
			best = (struct tsc_calibration){ .tsc = before + took / 2,
							 .nanoseconds = now };
		}
	}
	return best;
}

static void calibrate(struct tsc_calibration *clock)
{
	struct tsc_calibration later;

	nanosleep(&(struct timespec){ .tv_nsec = CALIBRATION_NS }, NULL);
	later = read_both_clocks();
	clock->nanoseconds_per_tick = (double)(later.nanoseconds - clock->nanoseconds) /
				      (double)(later.tsc - clock->tsc);
}

/* Valgrind would follow the limit only up to 16 MiB. */
static unsigned long long stack_size(void)
{
	struct rlimit limit = { 0 };

	getrlimit(RLIMIT_STACK, &limit);
	return min(limit.rlim_cur, STACK_SIZE_MAX);
}

static int start_engine(struct software *software, struct child *child, const char *engine,
			const char *program, int socket)
{
	char stack_option[48], socket_option[32], program_option[PATH_MAX + 16],
		argv0_option[PATH_MAX + 16];
	char *const *command = software->options->command;
	struct words argv = { 0 };
	size_t count = 0;
	int err;

	while (command[count])
		count++;
	if (vector__reserve(&argv, ARRAY_SIZE(valgrind_options) + count + 16))
		return -ENOMEM;
	snprintf(stack_option, sizeof(stack_option), "--main-stacksize=%llu", stack_size());
	snprintf(socket_option, sizeof(socket_option), "--socket=%d", socket);
	snprintf(program_option, sizeof(program_option), "--program=%s", program);
	snprintf(argv0_option, sizeof(argv0_option), "--argv0=%s", command[0]);
	argv.items[argv.count++] = engine;
	for (size_t i = 0; i < ARRAY_SIZE(valgrind_options); i++)
		argv.items[argv.count++] = valgrind_options[i];
	argv.items[argv.count++] = stack_option;
	argv.items[argv.count++] = socket_option;
	argv.items[argv.count++] = program_option;
	argv.items[argv.count++] = argv0_option;
	if (software->options->core)
		argv.items[argv.count++] = "--core";
	argv.items[argv.count++] = "--";
	argv.items[argv.count++] = program;
	for (size_t i = 1; i <= count; i++)
		argv.items[argv.count++] = command[i];
	err = child__start(
		child,
		&(struct child_setup){ .path = engine, .argv = argv.items, .inherited_fd = socket },
		software->error);
	vector__free(&argv);
	return err;
}

/* Serving a tracee may add another and move the list, so it is walked by index. */
static int serve_all(struct software *software)
{
	bool all_have_pids = true;

	for (size_t i = 0; i < software->tracees.count;) {
		struct tracee *tracee = software->tracees.items[i];
		int gone = vg_tracee__serve(tracee);

		if (gone < 0)
			return gone;
		if (gone) {
			software->tracees.items[i] =
				software->tracees.items[--software->tracees.count];
			vg_tracee__finish(tracee);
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
		fds[i] = (struct pollfd){ software->tracees.items[i]->channel.socket, POLLIN, 0 };
	fds[count] = (struct pollfd){ child->signals, POLLIN, 0 };
	ready = poll(fds, count + 1, count ? FLUSH_INTERVAL_MS : -1);
	if (ready < 0)
		ready = errno == EINTR ? 0 : -errno;
	free(fds);
	return ready;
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
	int err = vg_tracees__save(software);

	if (!err && !software->options->quiet)
		notice("saved the trace so far in %s", software->output.path);
	return err;
}

static int serve_until_exit(struct software *software, struct child *child)
{
	uint64_t flushed = monotonic_now();
	int err = 0, rounds_after_exit = 0;

	/* After the command has exited, its last packets may still be in its socket. */
	while (!err && !software->output.failure &&
	       (!child->exited ||
		(is_traced(software, child->pid) && rounds_after_exit++ < 1000))) {
		err = child->exited ? 0 : await_work(software, child);
		if (err < 0)
			break;
		err = serve_all(software);
		if (child__take_signals(child) && !err)
			err = snapshot(software);
		child__poll(child);
		if (monotonic_now() - flushed >= FLUSH_INTERVAL_MS * 1000000ULL) {
			vg_tracees__cut(software);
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
			err = vg_tracee__read_ring(*tracee);
		vg_tracee__finish(*tracee);
	}
	vector__free(&software->tracees);
	return err;
}

static int run(struct software *software, const char *engine, const char *program, int *status)
{
	struct tracee *first;
	struct child child;
	int socket = vg_tracee__add(software, &first), err;

	if (socket < 0)
		return finish_tracees(software, socket);
	software->clock = read_both_clocks();
	err = start_engine(software, &child, engine, program, socket);
	close(socket);
	if (err)
		return finish_tracees(software, err);
	software->command_pid = child.pid;
	calibrate(&software->clock);

	err = finish_tracees(software, serve_until_exit(software, &child));
	if (!err && !software->ran && !software->output.failure)
		err = error__set(software->error, -ENOEXEC,
				 "the software engine could not start %s", program);
	if (!err)
		err = output__save(&software->output, software->error);
	if (err && !child.exited)
		notice("recording has failed; waiting for the program to end");
	*status = child__finish(&child);
	return err;
}

int vg_software__record(const struct record_options *options, const struct trace_event *event,
			int *status, struct error *error)
{
	struct software software = { .options = options, .started = time(NULL), .error = error };
	char engine[PATH_MAX], program[PATH_MAX];
	int err = install__path(engine, sizeof(engine), ENGINE_PROGRAM);

	if (err || access(engine, X_OK))
		return error__set(error, -ENOENT,
				  "this perf-db was built without its software engine: "
				  "install valgrind, on x86-64, and build it again");
	err = program__find(program, options->command[0], error);
	if (err)
		return err;
	err = program__check(program, error);
	if (err)
		return err;
	err = output__open(&software.output, options, event, error);
	if (err)
		return err;
	binaries__init(&software.binaries, !options->no_cache);
	err = run(&software, engine, program, status);
	binaries__free(&software.binaries);
	output__close(&software.output, !err);
	return err;
}
