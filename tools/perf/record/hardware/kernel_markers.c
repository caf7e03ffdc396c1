// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * To follow threads and children, perf opens each event once for every CPU, so
 * a group read at a mark holds only what the thread did on that CPU. The group
 * therefore has a second member that samples: it reads the counters whenever a
 * thread leaves a CPU. session/marker.c adds up the newest reading from each.
 */
#include "record/hardware/kernel_markers.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "abi/notes.h"
#include "record/hardware/mark_sites.h"

#define TRACEFS "/sys/kernel/tracing"
#define UPROBE_EVENTS TRACEFS "/uprobe_events"
#define PROBE_NAME MARKER_PROBE_GROUP "%d/" MARKER_PROBE_EVENT

/* Mounts tracefs if need be, in a private mount namespace: recording must not change the machine. */
static int provide_tracefs(struct error *error)
{
	struct statfs status;

	if (statfs(TRACEFS, &status))
		return error__set(error, -ENOSYS,
				  "markers need a kernel with CONFIG_UPROBE_EVENTS: " TRACEFS
				  " is missing");
	if (status.f_type == TRACEFS_MAGIC)
		return 0;
	if (unshare(CLONE_NEWNS) || mount(NULL, "/", NULL, MS_REC | MS_SLAVE, NULL) ||
	    mount("tracefs", TRACEFS, "tracefs", 0, NULL))
		return error__from_errno(
			error,
			"markers need root, or tracefs mounted and writable: mounting " TRACEFS);
	return 0;
}

static int open_control(struct error *error)
{
	int fd, err = provide_tracefs(error);

	if (err)
		return err;
	fd = open(UPROBE_EVENTS, O_WRONLY | O_APPEND | O_CLOEXEC);
	if (fd >= 0)
		return fd;
	if (errno == ENOENT)
		return error__from_errno(
			error, "markers need a kernel with CONFIG_UPROBE_EVENTS: " UPROBE_EVENTS);
	return error__from_errno(
		error, "markers need root, or CAP_PERFMON and the right to write " UPROBE_EVENTS);
}

static int remove_probes(int control, pid_t recorder)
{
	return dprintf(control, "-:" PROBE_NAME "\n", recorder) < 0 ? -errno : 0;
}

/* Removes the probes that killed recorders left. The kernel refuses to remove any in use. */
static void remove_stale_probes(int control)
{
	FILE *list = fopen(UPROBE_EVENTS, "re");
	VECTOR(pid_t) dead = {};
	size_t capacity = 0;
	char *line = NULL;
	pid_t pid;

	if (!list)
		return;
	while (getline(&line, &capacity, list) > 0)
		if (sscanf(line, "p:" PROBE_NAME, &pid) == 1 &&
		    (pid == getpid() || (kill(pid, 0) && errno == ESRCH)) &&
		    vector__push(&dead, pid))
			break;
	vector__for_each(recorder, &dead)
		remove_probes(control, *recorder);
	vector__free(&dead);
	free(line);
	fclose(list);
}

/* Names each file by its descriptor, because the kernel would split a path at its spaces. */
static int add_probes(int control, const struct mark_sites *sites, struct error *error)
{
	vector__for_each(site, &sites->sites) {
		if (dprintf(control,
			    "p:" PROBE_NAME " /proc/self/fd/%d:%#llx text=+0(%%%s):string\n",
			    getpid(), site->fd, (unsigned long long)site->offset,
			    site->text_register) < 0 &&
		    errno != EEXIST)
			return error__from_errno(error, "adding a probe to " UPROBE_EVENTS);
	}
	return 0;
}

/* Opens an event like the group's on this thread, to learn what the kernel would refuse. */
static int try_event(bool inherit)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_CONTEXT_SWITCHES,
		.sample_period = 1,
		.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_READ,
		.disabled = 1,
		.inherit = inherit,
	};
	long fd = syscall(SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);

	return fd < 0 ? -errno : close((int)fd);
}

/* Commas between slashes belong to one counter: "cpu/event=0x3c,umask=1/u". */
static int counter_length(const char *list)
{
	bool in_terms = false;
	int length = 0;

	for (; list[length] && (in_terms || list[length] != ','); length++)
		in_terms ^= list[length] == '/';
	return length;
}

/* Adds the term "inherit" before any modifiers: "cycles/inherit/u", "msr/tsc,inherit/". */
static void print_inherited(FILE *out, const char *counter, int length)
{
	const char *end = counter + length;
	const char *slash = memrchr(counter, '/', length), *colon = memrchr(counter, ':', length);

	if (slash)
		fprintf(out, "%.*s%sinherit%.*s", (int)(slash - counter), counter,
			slash > counter && slash[-1] == '/' ? "" : ",", (int)(end - slash), slash);
	else if (colon && colon + 1 + strspn(colon + 1, "ukhpPGHI") == end)
		fprintf(out, "%.*s/inherit/%.*s", (int)(colon - counter), counter,
			(int)(end - colon - 1), colon + 1);
	else
		fprintf(out, "%.*s/inherit/", length, counter);
}

/* perf turns inheritance off in a group that is read, unless each member asks for it. */
static void print_inherited_group(FILE *out, const char *probe, const char *counters)
{
	fprintf(out, "{%s/inherit/,context-switches/period=1,inherit,name=" MARKER_SWITCH_EVENT "/",
		probe);
	while (*(counters += strspn(counters, ","))) {
		int length = counter_length(counters);

		fputc(',', out);
		print_inherited(out, counters, length);
		counters += length;
	}
	fputs("}:S", out);
}

static bool has_flag(const struct kernel_marker_options *options, const char *flag)
{
	for (size_t i = 0; i < options->perf_flag_count; i++)
		if (!strcmp(options->perf_flags[i], flag))
			return true;
	return false;
}

static bool has_counters(const struct kernel_marker_options *options)
{
	return options->counters && *options->counters;
}

static int refuse_cpu_counters(const struct kernel_marker_options *options, struct error *error)
{
	static const char *const flags[] = { "--all-cpus", "--cpu", "--cgroup" };

	for (size_t i = 0; i < ARRAY_SIZE(flags) && has_counters(options); i++)
		if (has_flag(options, flags[i]))
			return error__set(
				error, -EINVAL,
				"--counters are a thread's own, so they do not go with %s",
				flags[i]);
	return 0;
}

static int describe_event(char **event, const struct kernel_marker_options *options)
{
	char probe[64];
	size_t size;
	FILE *out = open_memstream(event, &size);

	if (!out)
		return -ENOMEM;
	snprintf(probe, sizeof(probe), MARKER_PROBE_GROUP "%d:" MARKER_PROBE_EVENT, getpid());
	if (!has_counters(options)) {
		fputs(probe, out);
	} else if (options->per_thread || has_flag(options, "--per-thread")) {
		fprintf(out, "{%s,%s}:S", probe, options->counters);
	} else if (has_flag(options, "--no-inherit") || try_event(true)) {
		if (!has_flag(options, "--no-inherit"))
			warning("before Linux 6.12, counters and their markers follow only the first thread");
		fprintf(out, "{%s,context-switches/period=1,name=" MARKER_SWITCH_EVENT "/,%s}:S",
			probe, options->counters);
	} else {
		print_inherited_group(out, probe, options->counters);
	}
	return fclose(out) ? -ENOMEM : 0;
}

static int probe_sites(struct kernel_markers *markers, const struct mark_sites *sites,
		       const struct kernel_marker_options *options, struct error *error)
{
	int err;

	markers->control = open_control(error);
	if (markers->control < 0)
		return markers->control;
	if (try_event(false))
		return error__from_errno(
			error,
			"markers need root or CAP_PERFMON (see kernel.perf_event_paranoid): perf_event_open");
	remove_stale_probes(markers->control);
	err = add_probes(markers->control, sites, error);
	if (err)
		return err;
	return describe_event(&markers->event, options);
}

static bool markers_requested(const struct kernel_marker_options *options)
{
	return options->counters || options->file_count;
}

/* Leaves @sites empty if the command has none and the user did not ask for markers. */
static int find_sites(struct mark_sites *sites, const struct kernel_marker_options *options,
		      struct error *error)
{
	int err = mark_sites__add_command(sites, options->command);

	for (size_t i = 0; i < options->file_count && !err; i++)
		err = mark_sites__add_file(sites, options->files[i], error);
	if (err || (!sites->sites.count && !markers_requested(options)))
		return err;
	/* The command may run "perf-db mark". */
	return mark_sites__add_file(sites, "/proc/self/exe", error);
}

int kernel_markers__add(struct kernel_markers *markers, const struct kernel_marker_options *options,
			struct error *error)
{
	struct mark_sites sites = {};
	struct error cause = {};
	int err = refuse_cpu_counters(options, &cause) ?: find_sites(&sites, options, &cause);

	*markers = (struct kernel_markers){ .control = -1 };
	if (!err && sites.sites.count)
		err = probe_sites(markers, &sites, options, &cause);
	mark_sites__free(&sites);
	if (!err)
		return 0;
	kernel_markers__remove(markers);
	if (markers_requested(options))
		return error__set(error, err, "%s", error__message(&cause, err));
	warning("recording without markers: %s", error__message(&cause, err));
	return 0;
}

void kernel_markers__remove(struct kernel_markers *markers)
{
	if (markers->control >= 0) {
		int err = remove_probes(markers->control, getpid());

		if (err && err != -ENOENT)
			warning("removing " PROBE_NAME " from " UPROBE_EVENTS ": %s", getpid(),
				strerror(-err));
		close(markers->control);
	}
	free(markers->event);
	*markers = (struct kernel_markers){ .control = -1 };
}
