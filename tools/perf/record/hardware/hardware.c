// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/hardware/hardware.h"

#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "abi/bts.h"
#include "base/io.h"
#include "record/hardware/crash_watch.h"
#include "record/hardware/kernel_markers.h"
#include "record/launch/child.h"
#include "record/launch/program.h"

#define PMU_FOLDER "/sys/bus/event_source/devices/"
#define RING_PAGES_MIN 4
/* The worst case: an indirect branch with a full address, and its share of timing packets. */
#define PT_BYTES_PER_BRANCH 12
/* A snapshot can be decoded only from its first PSB packet on. */
#define PT_BYTES_TO_FIRST_SYNC 16384

struct perf_command {
	char path[PATH_MAX];
	char ring_size[32]; /* the value of -m, which @argv points to */
	struct words argv;
	int err; /* of the first word that could not be added */
};

static void add(struct perf_command *perf, const char *word)
{
	if (!perf->err)
		perf->err = vector__push(&perf->argv, word);
}

static void add_pair(struct perf_command *perf, const char *option, const char *value)
{
	add(perf, option);
	add(perf, value);
}

static int begin_command(struct perf_command *perf, const struct trace_event *event,
			 const char *output, struct error *error)
{
	struct error ignored = { 0 };

	*perf = (struct perf_command){ 0 };
	if (program__find(perf->path, "perf", &ignored))
		return error__set(error, -ENOENT,
				  "perf is not installed (on Debian, the package linux-perf)");
	add_pair(perf, "perf", "record");
	add_pair(perf, "-o", output);
	/* perf cannot decode BTS from a ring that threads share. */
	if (event->type == AUXTRACE_INTEL_BTS)
		add(perf, "--per-thread");
	return 0;
}

static uint64_t trace_size(const char *path)
{
	struct recording *recording;
	struct error ignored = { 0 };
	uint64_t size;

	if (recording__open(&recording, path, &ignored))
		return 0;
	size = recording__info(recording)->aux_size;
	recording__close(recording);
	return size;
}

static int try_event(const struct trace_event *event, const char *output, struct error *why)
{
	struct perf_command perf;
	struct child_setup setup;
	struct child child;
	int status, err = begin_command(&perf, event, output, why);

	if (err)
		return err;
	add_pair(&perf, "--no-buildid", "--no-buildid-cache");
	add_pair(&perf, "-e", event->text);
	add_pair(&perf, "--", "true");
	add(&perf, NULL);
	setup = (struct child_setup){ perf.path, perf.argv.items, .inherited_fd = -1,
				      .silent = true };
	err = perf.err ?: child__start(&child, &setup, why);
	vector__free(&perf.argv);
	if (err)
		return err;
	status = child__finish(&child);
	if (WIFSIGNALED(child.wait_status) && WTERMSIG(child.wait_status) != SIGSEGV)
		return -EINTR;
	if (status)
		return error__set(why, -EACCES, "'perf record -e %s' fails here", event->text);
	if (!trace_size(output))
		return error__set(why, -ENODATA,
				  "the installed 'perf record' records nothing from the %s PMU "
				  "(it does so on a CPU that is not Intel's)",
				  event->pmu);
	return 0;
}

int hardware__try(const struct trace_event *event, struct error *why)
{
	char folder[PATH_MAX], output[PATH_MAX + 16];
	int err;

	snprintf(folder, sizeof(folder), PMU_FOLDER "%s", event->pmu);
	if (access(folder, F_OK))
		return error__set(why, -ENODEV, "this machine has no %s PMU", event->pmu);
	snprintf(folder, sizeof(folder), "%s/perf-db-XXXXXX", io__temporary_folder());
	if (!mkdtemp(folder))
		return error__from_errno(why, "%s", folder);
	snprintf(output, sizeof(output), "%s/perf.data", folder);
	err = try_event(event, output, why);
	unlink(output);
	rmdir(folder);
	return err;
}

/* Sizes the AUX ring for options->last branches, with a margin. perf wants a power of two pages. */
static void add_snapshot_flags(struct perf_command *perf, const struct record_options *options,
			       const struct trace_event *event)
{
	uint64_t bytes = event->type == AUXTRACE_INTEL_BTS ?
				 options->last * sizeof(struct bts_record) * 5 / 4 :
				 options->last * PT_BYTES_PER_BRANCH + PT_BYTES_TO_FIRST_SYNC;
	unsigned long long pages = RING_PAGES_MIN;

	while (pages * sysconf(_SC_PAGESIZE) < bytes)
		pages *= 2;
	add(perf, "--snapshot=e");
	snprintf(perf->ring_size, sizeof(perf->ring_size), ",%llu", pages);
	if (!options->sizes_ring)
		add_pair(perf, "-m", perf->ring_size);
}

static void add_options(struct perf_command *perf, const struct record_options *options,
			const struct trace_event *event, const char *marker_event)
{
	if (options->quiet)
		add(perf, "--quiet");
	if (options->no_cache)
		add(perf, "--no-buildid-cache");
	if (options->last)
		add_snapshot_flags(perf, options, event);
	/* perf adds its default event only if there is no other, and the marker event counts. */
	if (!options->events.count && (event->type || marker_event))
		add_pair(perf, "-e", event->type ? event->text : "cpu-clock");
	vector__for_each(name, &options->events)
		add_pair(perf, "-e", *name);
	vector__for_each(flag, &options->perf_flags)
		add(perf, *flag);
	if (marker_event)
		add_pair(perf, "-e", marker_event);
	if (options->command[0])
		add(perf, "--");
	for (char *const *word = options->command; *word; word++)
		add(perf, *word);
	add(perf, NULL);
}

/* Forwards SIGUSR2 only in snapshot mode, where it makes perf take a snapshot. */
static void await_perf(struct child *perf, const struct record_options *options,
		       struct crash_watch *watch)
{
	for (;;) {
		if (watch)
			crash_watch__poll(watch, perf);
		else
			child__poll(perf);
		if (perf->exited)
			return;
		poll(&(struct pollfd){ perf->signals, POLLIN, 0 }, 1, -1);
		if (child__take_signals(perf) && options->last)
			kill(perf->pid, SIGUSR2);
	}
}

/*
 * perf exits with its workload's status, so only the file tells whether perf itself
 * failed. The last thing that perf writes is the size of the data, in the header.
 */
static int check_output(const char *path, const struct stat *before, struct error *error)
{
	struct recording *recording = NULL;
	struct error ignored = { 0 };
	struct stat after;
	bool fresh;

	if (!strcmp(path, "-"))
		return 0;
	fresh = !stat(path, &after) &&
		(after.st_ino != before->st_ino || after.st_mtim.tv_sec != before->st_mtim.tv_sec ||
		 after.st_mtim.tv_nsec != before->st_mtim.tv_nsec);
	if (S_ISCHR(before->st_mode) || S_ISFIFO(before->st_mode) ||
	    (fresh && !recording__open(&recording, path, &ignored))) {
		if (recording)
			recording__close(recording);
		return 0;
	}
	if (fresh)
		unlink(path);
	return error__set(error, -EIO, "%s: 'perf record' failed, and recorded nothing", path);
}

static int run_perf(struct perf_command *perf, const struct record_options *options, int *status,
		    struct error *error)
{
	struct child_setup setup = { perf->path, perf->argv.items, .inherited_fd = -1,
				     .no_core = options->core, .traced = options->core };
	struct crash_watch watch = { .path = options->core };
	struct stat before = { 0 };
	struct child child;
	bool watching;
	int err;

	stat(options->output, &before);
	err = perf->err ?: child__start(&child, &setup, error);
	if (err)
		return err;
	watching = options->core && crash_watch__start(&watch, &child);
	await_perf(&child, options, watching ? &watch : NULL);
	*status = child__finish(&child);
	err = check_output(options->output, &before, error);
	if (watching)
		crash_watch__finish(&watch, err ? NULL : options->output);
	return err;
}

int hardware__record(const struct record_options *options, const struct trace_event *event,
		     int *status, struct error *error)
{
	struct kernel_marker_options wanted = {
		.counters = options->counters,
		.files = options->marker_files.items,
		.file_count = options->marker_files.count,
		.command = options->command,
		.perf_flags = options->perf_flags.items,
		.perf_flag_count = options->perf_flags.count,
		.per_thread = event->type == AUXTRACE_INTEL_BTS,
	};
	struct kernel_markers markers;
	struct perf_command perf;
	char program[PATH_MAX];
	int err = options->command[0] ? program__find(program, options->command[0], error) : 0;

	if (err)
		return err;
	err = begin_command(&perf, event, options->output, error);
	if (err)
		return err;
	err = kernel_markers__add(&markers, &wanted, error);
	if (!err) {
		add_options(&perf, options, event, markers.event);
		err = run_perf(&perf, options, status, error);
		kernel_markers__remove(&markers);
	}
	vector__free(&perf.argv);
	return err;
}
