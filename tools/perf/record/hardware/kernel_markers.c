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
#include "record/launch/counters.h"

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

/* Adds the term "inherit" before any modifiers: "cycles/inherit/u", "msr/tsc,inherit/". */
static void print_inherited(FILE *out, const struct counter *counter)
{
	const char *text = counter->text, *end = text + counter->length;
	const char *slash = memrchr(text, '/', counter->length);
	const char *modifiers = min(text + counter->name_length + 1, end);

	if (slash)
		fprintf(out, "%.*s%sinherit%.*s", (int)(slash - text), text,
			slash > text && slash[-1] == '/' ? "" : ",", (int)(end - slash), slash);
	else
		fprintf(out, "%.*s/inherit/%.*s", counter->name_length, text,
			(int)(end - modifiers), modifiers);
}

/* perf turns inheritance off in a group that is read, unless each member asks for it. */
static void print_inherited_group(FILE *out, const char *probe, const char *counters)
{
	fprintf(out, "{%s/inherit/,context-switches/period=1,inherit,name=" MARKER_SWITCH_EVENT "/",
		probe);
	for (struct counter counter; counter__next(&counters, &counter);) {
		fputc(',', out);
		print_inherited(out, &counter);
	}
	fputs("}:S", out);
}

static bool has_counters(const struct record_options *options)
{
	return options->counters && *options->counters;
}

static int refuse_cpu_counters(const struct record_options *options, struct error *error)
{
	static const char *const flags[] = { "--all-cpus", "--cpu", "--cgroup" };

	for (size_t i = 0; i < ARRAY_SIZE(flags) && has_counters(options); i++)
		if (perf_flags__have(options, flags[i]))
			return error__set(
				error, -EINVAL,
				"--counters are a thread's own, so they do not go with %s",
				flags[i]);
	return 0;
}

static int describe_event(struct kernel_markers *markers, const struct record_options *options,
			  bool per_thread)
{
	const char *counters = markers->cores.counters ?: options->counters;
	char probe[64];
	size_t size;
	FILE *out = open_memstream(&markers->event, &size);

	if (!out)
		return -ENOMEM;
	snprintf(probe, sizeof(probe), MARKER_PROBE_GROUP "%d:" MARKER_PROBE_EVENT, getpid());
	if (!has_counters(options)) {
		fputs(probe, out);
	} else if (per_thread) {
		fprintf(out, "{%s,%s}:S", probe, counters);
	} else if (perf_flags__have(options, "--no-inherit") || try_event(true)) {
		if (!perf_flags__have(options, "--no-inherit"))
			warning("before Linux 6.12, counters and their markers follow only the first thread");
		fprintf(out, "{%s,context-switches/period=1,name=" MARKER_SWITCH_EVENT "/,%s}:S",
			probe, counters);
	} else {
		print_inherited_group(out, probe, counters);
	}
	return fclose(out) ? -ENOMEM : 0;
}

static int probe_sites(struct kernel_markers *markers, const struct mark_sites *sites,
		       struct error *error)
{
	markers->control = open_control(error);
	if (markers->control < 0)
		return markers->control;
	if (try_event(false))
		return error__from_errno(
			error,
			"markers need root or CAP_PERFMON (see kernel.perf_event_paranoid): perf_event_open");
	remove_stale_probes(markers->control);
	return add_probes(markers->control, sites, error);
}

bool kernel_markers__requested(const struct record_options *options)
{
	return options->counters || options->marker_files.count;
}

/* Leaves @sites empty if the command has none and the user did not ask for markers. */
static int find_sites(struct mark_sites *sites, const struct record_options *options,
		      struct error *error)
{
	int err = mark_sites__add_command(sites, options->command);

	for (size_t i = 0; i < options->marker_files.count && !err; i++)
		err = mark_sites__add_file(sites, options->marker_files.items[i], error);
	if (err || (!sites->sites.count && !kernel_markers__requested(options)))
		return err;
	/* The command may run "perf-db mark". */
	return mark_sites__add_file(sites, "/proc/self/exe", error);
}

int kernel_markers__add(struct kernel_markers *markers, const struct record_options *options,
			bool per_thread, struct error *error)
{
	struct mark_sites sites = {};
	bool refused = false;
	int err;

	*markers = (struct kernel_markers){ .control = -1 };
	err = refuse_cpu_counters(options, error) ?: find_sites(&sites, options, error);
	if (err || !sites.sites.count)
		goto out;
	err = core_kind__choose(&markers->cores, options->counters, error);
	if (err)
		goto out;
	err = probe_sites(markers, &sites, error);
	refused = err;
	if (!err)
		err = describe_event(markers, options, per_thread);
out:
	mark_sites__free(&sites);
	if (err)
		kernel_markers__remove(markers);
	markers->refused = refused;
	return err;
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
	core_kind__free(&markers->cores);
	*markers = (struct kernel_markers){ .control = -1 };
}
