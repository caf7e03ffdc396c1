// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/hardware/trial.h"

#include <linux/capability.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/scratch_folder.h"
#include "data/read/recording.h"
#include "record/hardware/kernel_settings.h"
#include "record/hardware/perf_command.h"
#include "record/launch/child.h"

struct trial {
	const struct record_options *options;
	const struct trace_event *event;
	char output[PATH_MAX];
	struct error *why;
};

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

/* @users_sizes is the value of a further -m, or NULL. -EACCES, with no message, if perf fails. */
static int try_rings(const struct trial *trial, const struct ring_sizes *sizes,
		     const char *users_sizes)
{
	struct child_setup setup = { .inherited_fd = -1, .silent = true };
	struct perf_command perf;
	struct child child;
	int status, err;

	err = perf_command__begin(&perf, trial->options, trial->event, sizes, trial->output,
				  trial->why);
	if (err)
		return err;
	if (users_sizes)
		perf_command__add_pair(&perf, "-m", users_sizes);
	if (perf_flags__have(trial->options, "--snapshot"))
		perf_command__add(&perf, "--snapshot=e");
	/* Each of these would cost time, the last one a whole second. */
	perf_command__add_pair(&perf, "--no-buildid", "--no-buildid-cache");
	perf_command__add(&perf, "--no-bpf-event");
	perf_command__add_pair(&perf, "-e", trial->event->text);
	perf_command__add_pair(&perf, "--", "true");
	perf_command__add(&perf, NULL);

	setup.path = perf.path;
	setup.argv = perf.argv.items;
	unlink(trial->output);
	err = perf.err ?: child__start(&child, &setup, trial->why);
	vector__free(&perf.argv);
	if (err)
		return err;
	status = child__finish(&child);
	if (WIFSIGNALED(child.wait_status) && WTERMSIG(child.wait_status) != SIGSEGV)
		return -EINTR;
	if (status)
		return -EACCES;
	if (!trace_size(trial->output))
		return error__set(trial->why, -ENODATA,
				  "the installed 'perf record' records nothing from the %s PMU "
				  "(it does so on a CPU that is not Intel's)",
				  trial->event->pmu);
	return 0;
}

static int explain_refusal(const struct trace_event *event, struct error *why)
{
	/* BTS gives away kernel addresses even when it traces only user space. */
	long needed = event->type == AUXTRACE_INTEL_PT && event->user ? 2 : 1;
	long paranoia = kernel_settings__paranoia();

	if (paranoia <= needed || kernel_settings__grants(CAP_PERFMON) ||
	    kernel_settings__grants(CAP_SYS_ADMIN))
		return error__set(why, -EACCES, "'perf record -e %s' fails here", event->text);
	return error__set(why, -EACCES,
			  "'perf record -e %s' needs root, CAP_PERFMON, or "
			  "kernel.perf_event_paranoid at %ld or less (it is %ld)",
			  event->text, needed, paranoia);
}

/*
 * Rings within the budget can still be refused: the user's other recordings share it, a
 * container's root does not have the privilege that it seems to, and a BTS snapshot needs
 * contiguous memory.
 */
static int shrink_until_accepted(const struct trial *trial, struct ring_sizes *sizes)
{
	const struct ring_sizes smallest = { AUX_PAGES_MIN, AUX_PAGES_MIN, sizes->budgeted_aux };
	const char *users_sizes = perf_flags__value(trial->options, "--mmap-pages");
	int err = try_rings(trial, sizes, users_sizes);

	if (err != -EACCES)
		return err;
	err = try_rings(trial, &smallest, NULL);
	if (err)
		return err == -EACCES ? explain_refusal(trial->event, trial->why) : err;
	while (sizes->aux > smallest.aux) {
		sizes->aux /= 2;
		sizes->data = min(sizes->data, sizes->aux);
		err = try_rings(trial, sizes, users_sizes);
		if (err != -EACCES)
			return err;
	}
	return error__set(trial->why, -EACCES,
			  "perf cannot map rings of -m %s (see 'ulimit -l' and "
			  "kernel.perf_event_mlock_kb; a BTS snapshot gets 4 MiB at most)",
			  users_sizes ?: "its default size");
}

static int explain_missing_pmu(const struct trace_event *event, struct error *why)
{
	if (event->type == AUXTRACE_INTEL_BTS && kernel_settings__isolates_page_tables())
		return error__set(why, -ENODEV,
				  "this machine has no intel_bts PMU (Linux turns BTS off under "
				  "page-table isolation)");
	return error__set(why, -ENODEV, "this machine has no %s PMU", event->pmu);
}

int trial__find_rings(struct ring_sizes *sizes, const struct record_options *options,
		      const struct trace_event *event, struct error *why)
{
	struct trial trial = { options, event, .why = why };
	struct scratch_folder folder;
	char pmu[PATH_MAX];
	int err;

	snprintf(pmu, sizeof(pmu), PMU_FOLDER "%s", event->pmu);
	if (access(pmu, F_OK))
		return explain_missing_pmu(event, why);
	err = scratch_folder__make_for(&folder, "perf.data", trial.output, why);
	if (err)
		return err;
	*sizes = rings__choose(options, event);
	err = shrink_until_accepted(&trial, sizes);
	scratch_folder__close(&folder, false);
	return err;
}
