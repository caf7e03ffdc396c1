// SPDX-License-Identifier: GPL-2.0-or-later
#include <limits.h>
#include <string.h>

#include "base/interrupt.h"
#include "base/scratch_folder.h"
#include "cmd/export_options.h"
#include "cmd/parse.h"
#include "profile/cris.h"
#include "profile/ring.h"
#include "report/summary.h"

#define DEFAULT_RATE 99
#define DEFAULT_SIZE 65536
#define MAX_RATE 100000
#define MAX_SIZE (1 << 24)

struct request {
	struct bpf_ring_options ring; /* a rate or size of 0 was not given */
	bool wants_bpf;
	struct export_job job; /* its database has no path unless -o is given */
};

static int to_status(const struct error *error, int err)
{
	return err ? command__fail(error, err) : STATUS_DONE;
}

static int start(struct request *request)
{
	struct bpf_ring_options *ring = &request->ring;
	/* The kernel's own ring has none of these settings. */
	bool wants_bpf = request->wants_bpf || ring->pids.count || ring->rate || ring->size;
	struct error error = {};

	ring->rate = ring->rate ?: DEFAULT_RATE;
	ring->size = ring->size ?: DEFAULT_SIZE;
	return to_status(&error, profile_ring__start(ring, wants_bpf, &error));
}

static int stop(struct request *request)
{
	struct error *error = &request->job.input.error;

	return to_status(error, profile_ring__stop(error));
}

static int reset(struct request *request)
{
	struct error *error = &request->job.input.error;

	return to_status(error, profile_ring__reset(error));
}

static int collect(struct request *request, struct profile *profile, struct profile_reader *reader)
{
	struct input *input = &request->job.input;

	if (input->path)
		return cris_dump__import(profile, input->path, &input->error);
	/* Reading may consume the samples, so check first that they have somewhere to go. */
	if (request->job.output.db.path) {
		int err = destination__try(&request->job.output, &input->error);

		if (err)
			return err;
	}
	return profile_reader__read(reader, profile, &input->error);
}

static int export_and_print_top(struct export_job *job)
{
	struct scratch_folder folder;
	struct error error = {};
	char path[PATH_MAX];
	int status, err;

	err = scratch_folder__make_for(&folder, "profile.db", path, &job->input.error);
	if (err)
		return input__finish(&job->input, err);
	job->output.db.path = path;
	job->filter.no_samples = true;
	status = export_job__run(job);
	if (status == STATUS_DONE)
		status = to_status(&error, summary__print_top(path, stdout, &error));
	job->output.db.path = NULL;
	scratch_folder__close(&folder, false);
	return status;
}

static int deliver(struct request *request, struct profile *profile)
{
	struct export_job *job = &request->job;
	int err;

	/* If samples were overwritten, the export prints their number. */
	notice("%zu samples%s", profile->samples.count,
	       profile->imported || profile->overwritten ? "" : ", 0 overwritten");
	if (!profile->samples.count && !job->output.db.path)
		return STATUS_DONE;
	err = profile__open_recording(profile, job->input.path ?: "profile", &job->input.recording,
				      &job->input.error);
	if (err)
		return command__fail(&job->input.error, err);
	return job->output.db.path ? export_job__run(job) : export_and_print_top(job);
}

static int read_profile(struct request *request)
{
	struct profile_reader reader = {};
	struct profile profile = {};
	int status;

	interrupt__catch();
	status = to_status(&request->job.input.error, collect(request, &profile, &reader));
	if (status == STATUS_DONE)
		status = deliver(request, &profile);
	profile_reader__close(&reader, status == STATUS_DONE);
	profile__free(&profile);
	return status;
}

static int add_pid(struct request *request, pid_t pid)
{
	if (pids__have(&request->ring.pids, pid))
		return STATUS_DONE;
	return to_status(&request->job.input.error, vector__push(&request->ring.pids, pid));
}

static int take_pids(const struct option_value *value)
{
	int status = STATUS_DONE;

	for (char *list = value->text; list && !status;) {
		const char *word = strsep(&list, ",");
		uint64_t pid;

		if (parse__number(word, 1, INT32_MAX, &pid))
			return command__misuse(value->command, "--pid takes process ids, not '%s'",
					       word);
		status = add_pid(value->field, (pid_t)pid);
	}
	return status;
}

static const struct option_spec start_options[] = {
	{ "--pid", 'p', "LIST", "only these processes (all)", .take = take_pids },
	{ "--rate", 'F', "HZ", "samples for each second of CPU time (99)",
	  TAKE_U32(struct request, ring.rate, 1, MAX_RATE), .alias = "--freq" },
	{ "--size", 0, "N", "samples that the ring holds (65536)",
	  TAKE_U32(struct request, ring.size, 1, MAX_SIZE) },
	{ "--bpf", 0, NULL, "the BPF ring, even if /proc/system_profile exists",
	  TAKE_FLAG(struct request, wants_bpf) },
	{},
};

static const struct option_spec read_options[] = {
	{ "--input", 'i', "DUMP", "a saved /proc/system_profile in the CRIS layout",
	  TAKE_TEXT(struct request, job.input.path) },
	{ "--output", 'o', "FILE", "write a database in place of printing",
	  TAKE_WITH(export_job__take_output, struct request, job.output.db.path) },
	{ "--force", 'f', NULL, "replace it if it exists",
	  TAKE_FLAG(struct request, job.output.db.replace) },
	{},
};

static const struct option_group groups[] = {
	{ start_options, .only = "start" },
	{ read_options, .only = "read" },
	{ binaries_options, offsetof(struct request, job.input), .only = "read" },
	{},
};

/* The data of an action. Its function returns the exit status. */
struct handler {
	int (*perform)(struct request *request);
};

static const struct command_action actions[] = {
	{ "start", NULL, "begin to sample; no process is left behind",
	  &(const struct handler){ start } },
	{ "read", NULL, "drain the ring, and print the top functions",
	  &(const struct handler){ read_profile } },
	{ "reset", NULL, "empty the ring", &(const struct handler){ reset } },
	{ "stop", NULL, "remove the ring", &(const struct handler){ stop } },
	{},
};

static int profile_main(int argc, char **argv)
{
	struct request request = {};
	struct operands operands;
	int status;

	export_job__init(&request.job);
	request.job.output.db.path = NULL;
	status = options__parse(&profile_command, &request, argc, argv, &operands);
	if (!status) {
		const struct handler *handler = operands.action->data;

		status = handler->perform(&request);
	}
	vector__free(&request.ring.pids);
	return status;
}

const struct command profile_command = {
	.name = "profile",
	.summary = "keep an always-on profile in a ring, and read it later",
	.usage = "start [-p PID,...] [-F HZ] [--size N] [--bpf]\n"
		 "read [-i DUMP] [-o FILE [-f]]\n"
		 "reset | stop",
	.description =
		"Samples (pid, ip) from the CPU clock into a ring in the kernel. Everything but "
		"'read -i' needs root.",
	.examples = "perf-db profile start --pid $(pidof -s postgres)\n"
		    "perf-db profile read\n"
		    "perf-db profile read -o slow.db\n"
		    "perf-db profile stop",
	.groups = groups,
	.actions = actions,
	.actions_heading = "Actions",
	.main = profile_main,
};
