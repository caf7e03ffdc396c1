// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/hardware/hardware.h"

#include <ctype.h>
#include <dirent.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/text.h"
#include "data/read/recording.h"
#include "record/hardware/crash_watch.h"
#include "record/hardware/perf_notes.h"
#include "record/hardware/perf_command.h"
#include "record/hardware/timer.h"
#include "record/launch/child.h"

static void add_options(struct perf_command *perf, const struct record_options *options,
			const struct trace_event *event, const char *marker_event)
{
	if (options->quiet)
		perf_command__add(perf, "--quiet");
	if (options->no_cache)
		perf_command__add(perf, "--no-buildid-cache");
	/* perf adds its default event only if there is no other, and the marker event counts. */
	if (!options->events.count && (event->type || marker_event))
		perf_command__add_pair(perf, "-e", event->type ? event->text : "cpu-clock");
	vector__for_each(name, &options->events)
		perf_command__add_pair(perf, "-e", *name);
	vector__for_each(flag, &options->perf_flags)
		perf_command__add(perf, *flag);
	if (marker_event)
		perf_command__add_pair(perf, "-e", marker_event);
	if (options->command[0])
		perf_command__add(perf, "--");
	for (char *const *word = options->command; *word; word++)
		perf_command__add(perf, *word);
	perf_command__add(perf, NULL);
}

/* SIGUSR2 makes perf take a snapshot, or begin a new file. */
static bool expects_sigusr2(const struct record_options *options)
{
	return options->last || perf_flags__have(options, "--snapshot") ||
	       perf_flags__have(options, "--switch-output");
}

static void await_perf(struct child *perf, const struct record_options *options,
		       struct crash_watch *watch, struct perf_timer *timer)
{
	for (;;) {
		if (watch)
			crash_watch__poll(watch, perf);
		else
			child__poll(perf);
		if (perf->exited)
			return;
		perf_timer__wait(timer, perf->signals);
		if (child__take_signals(perf) && expects_sigusr2(options))
			kill(perf->pid, SIGUSR2);
	}
}

static int recorded_nothing(const char *path, struct error *error)
{
	return error__set(error, -EIO, "%s: 'perf record' failed, and recorded nothing", path);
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
	return recorded_nothing(path, error);
}

/* With --switch-output, perf adds the time to each file's name: "perf.data.2031010112000099". */
static int check_timed_outputs(const char *path, time_t started, struct error *error)
{
	char folder[PATH_MAX];
	const char *name = basename(path);
	const struct dirent *entry;
	bool found = false;
	DIR *files;

	snprintf(folder, sizeof(folder), "%.*s.", (int)(name - path), path);
	files = opendir(folder);
	while (files && !found && (entry = readdir(files))) {
		const char *suffix = text__after(entry->d_name, name);
		struct stat status;

		found = suffix && suffix[0] == '.' && isdigit((unsigned char)suffix[1]) &&
			!fstatat(dirfd(files), entry->d_name, &status, 0) &&
			status.st_mtime >= started;
	}
	if (files)
		closedir(files);
	return found ? 0 : recorded_nothing(path, error);
}

static int run_perf(struct perf_command *perf, const struct record_options *options,
		    struct perf_timer *timer, const cpu_set_t *cpus, int *status,
		    struct error *error)
{
	struct child_setup setup = {
		perf->path,   perf->argv.items,		.inherited_fd = timer->perfs,
		.cpus = cpus, .no_core = options->core, .traced = options->core
	};
	struct crash_watch watch = { .path = options->core };
	struct stat before = { 0 };
	time_t started = time(NULL);
	struct child child;
	bool watching;
	int err;

	stat(options->output, &before);
	err = perf->err ?: child__start(&child, &setup, error);
	if (err)
		return err;
	watching = options->core && crash_watch__start(&watch, &child);
	await_perf(&child, options, watching ? &watch : NULL, timer);
	*status = child__finish(&child);
	if (perf_flags__have(options, "--switch-output"))
		err = check_timed_outputs(options->output, started, error);
	else
		err = check_output(options->output, &before, error);
	if (watching)
		crash_watch__finish(&watch, err ? NULL : options->output);
	if (!err)
		perf_notes__add(options->output);
	return err;
}

/* The CPUs to keep the command on, so that its counters never stop; NULL for any. */
static const cpu_set_t *confine(const struct record_options *options, const struct core_kind *cores)
{
	if (!cores->pmu)
		return NULL;
	if (options->attaches) {
		warning("this CPU is hybrid: markers and counts are missed while a thread is not on "
			"a %s CPU; keep it there with taskset",
			cores->pmu);
		return NULL;
	}
	if (!options->quiet)
		notice("this CPU is hybrid, and counters work on one kind of core: the command runs "
		       "only on the %s CPUs",
		       cores->pmu);
	return &cores->cpus;
}

int hardware__record(const struct record_options *options, const struct trace_event *event,
		     const struct ring_sizes *sizes, const struct kernel_markers *markers,
		     int *status, struct error *error)
{
	struct perf_command perf;
	struct perf_timer timer;
	int err = perf_command__begin(&perf, options, event, sizes, options->output, error);

	if (err)
		return err;
	rings__warn_if_short(sizes, options, event);
	err = perf_timer__open(&timer, &perf, options, error);
	add_options(&perf, options, event, markers->event);
	if (!err)
		err = run_perf(&perf, options, &timer, confine(options, &markers->cores), status,
			       error);
	perf_timer__close(&timer);
	vector__free(&perf.argv);
	return err;
}
