// SPDX-License-Identifier: GPL-2.0-or-later
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "base/interrupt.h"
#include "base/io.h"
#include "cmd/export.h"
#include "profile/cris.h"
#include "profile/ring.h"
#include "report/ask/summary.h"

#define DEFAULT_RATE 99
#define DEFAULT_SIZE 65536
#define MAX_RATE 100000
#define MAX_SIZE (1 << 24)

enum { OPTION_SIZE = OPTION_AFTER_EXPORT, OPTION_BPF };

struct request {
	struct bpf_ring_options ring;
	bool wants_bpf; /* an option was given that only the BPF ring has */
	struct export_job job;
	bool has_output;
};

struct action {
	const char *name, *short_options;
	const struct option *options;
	int (*perform)(struct request *request); /* returns the exit status */
};

static int to_status(const struct error *error, int err)
{
	return err ? command__fail(error, err) : STATUS_DONE;
}

static int start(struct request *request)
{
	struct error error = {};

	return to_status(&error, profile_ring__start(&request->ring, request->wants_bpf, &error));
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
	if (request->has_output) {
		int err = export_job__try_output(&request->job);

		if (err)
			return err;
	}
	return profile_reader__read(reader, profile, &input->error);
}

static int export_and_print_top(struct export_job *job)
{
	char folder[PATH_MAX], path[PATH_MAX + 16];
	struct error error = {};
	int status;

	snprintf(folder, sizeof(folder), "%s/perf-db-XXXXXX", io__temporary_folder());
	if (!mkdtemp(folder))
		return input__finish(&job->input,
				     error__from_errno(&job->input.error, "%s", folder));
	snprintf(path, sizeof(path), "%s/profile.db", folder);
	job->db.path = path;
	job->filter.no_samples = true;
	status = export_job__run(job) ?:
					to_status(&error, summary__print_top(path, stdout, &error));
	job->db.path = NULL;
	unlink(path);
	rmdir(folder);
	return status;
}

static int deliver(struct request *request, struct profile *profile)
{
	struct export_job *job = &request->job;
	int err;

	/* If samples were overwritten, the export prints their number. */
	notice("%zu samples%s", profile->samples.count,
	       profile->imported || profile->overwritten ? "" : ", 0 overwritten");
	if (!profile->samples.count && !request->has_output)
		return STATUS_DONE;
	err = profile__open_recording(profile, job->input.path ?: "profile", &job->input.recording,
				      &job->input.error);
	if (err)
		return command__fail(&job->input.error, err);
	return request->has_output ? export_job__run(job) : export_and_print_top(job);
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

static const struct option start_options[] = {
	{ "pid", required_argument, NULL, 'p' },
	{ "rate", required_argument, NULL, 'F' },
	{ "freq", required_argument, NULL, 'F' },
	{ "size", required_argument, NULL, OPTION_SIZE },
	{ "bpf", no_argument, NULL, OPTION_BPF },
	{ "help", no_argument, NULL, 'h' },
	{},
};

static const struct option read_options[] = {
	{ "input", required_argument, NULL, 'i' },
	{ "output", required_argument, NULL, 'o' },
	{ "force", no_argument, NULL, 'f' },
	{ "symfs", required_argument, NULL, OPTION_SYMFS },
	{ "vmlinux", required_argument, NULL, 'k' },
	{ "kallsyms", required_argument, NULL, OPTION_KALLSYMS },
	{ "help", no_argument, NULL, 'h' },
	{},
};

static const struct option only_help[] = { { "help", no_argument, NULL, 'h' }, {} };

static const struct action actions[] = {
	{ "start", ":p:F:h", start_options, start },
	{ "read", ":i:o:fk:h", read_options, read_profile },
	{ "reset", ":h", only_help, reset },
	{ "stop", ":h", only_help, stop },
};

static int add_pid(struct request *request, const char *word)
{
	unsigned long long pid;

	if (command__number(word, 1, INT32_MAX, &pid))
		return command__misuse(&profile_command, "--pid takes process ids, not '%s'", word);
	vector__for_each(known, &request->ring.pids)
		if (*known == (pid_t)pid)
			return STATUS_DONE;
	return to_status(&request->job.input.error, vector__push(&request->ring.pids, (pid_t)pid));
}

static int take_option(struct request *request, int found, char **argv)
{
	int status = STATUS_DONE;

	switch (found) {
	case 'p':
		while (optarg && !status)
			status = add_pid(request, strsep(&optarg, ","));
		break;
	case 'F':
		status = command__positive(&profile_command, "--rate", MAX_RATE,
					   &request->ring.rate);
		break;
	case OPTION_SIZE:
		status = command__positive(&profile_command, "--size", MAX_SIZE,
					   &request->ring.size);
		break;
	case OPTION_BPF:
		break;
	default:
		request->has_output |= found == 'o';
		return export_job__option(&request->job, &profile_command, found, argv);
	}
	request->wants_bpf = true;
	return status;
}

static int parse_and_perform(const struct action *action, struct request *request, int argc,
			     char **argv)
{
	int found;

	while ((found = getopt_long(argc, argv, action->short_options, action->options, NULL)) !=
	       -1) {
		int status;

		if (found == 'h')
			return command__help(&profile_command);
		status = take_option(request, found, argv);
		if (status)
			return status;
	}
	if (optind < argc)
		return command__misuse(&profile_command, "unexpected '%s'", argv[optind]);
	return action->perform(request);
}

static int profile_main(int argc, char **argv)
{
	struct request request = { .ring = { .rate = DEFAULT_RATE, .size = DEFAULT_SIZE } };
	const char *name = argc > 1 ? argv[1] : "";

	if (!strcmp(name, "--help") || !strcmp(name, "-h"))
		return command__help(&profile_command);
	for (size_t i = 0; i < ARRAY_SIZE(actions); i++) {
		int status;

		if (strcmp(name, actions[i].name) != 0)
			continue;
		export_job__init(&request.job);
		status = parse_and_perform(&actions[i], &request, argc - 1, argv + 1);
		vector__free(&request.ring.pids);
		return status;
	}
	return command__misuse(&profile_command, "choose start, read, reset or stop");
}

const struct command profile_command = {
	.name = "profile",
	.summary = "keep an always-on profile in a ring, and read it later",
	.help = "usage: perf-db profile start [-p PID,...] [-F HZ] [--size N] [--bpf]\n"
		"       perf-db profile read [-i DUMP] [-o FILE [-f]]\n"
		"       perf-db profile reset | stop\n\n"
		"start samples (pid, ip) from the CPU clock into a ring, and leaves no process\n"
		"behind. read drains the ring and prints the top functions, reset empties it,\n"
		"and stop removes it. All but read -i need root.\n\n"
		"Options:\n"
		"  -p, --pid LIST        start: only these processes (all)\n"
		"  -F, --rate HZ         start: samples for each second of CPU time (99)\n"
		"      --size N          start: samples that the ring holds (65536)\n"
		"      --bpf             start: the BPF ring, even if /proc/system_profile exists\n"
		"  -o, --output FILE     read: write a database in place of printing\n"
		"  -f, --force           read: replace it if it exists\n"
		"  -i, --input DUMP      read: a saved /proc/system_profile in the CRIS layout\n"
		"      --symfs DIR       read: look for binaries under DIR\n"
		"  -k, --vmlinux FILE    read: the kernel's image\n"
		"      --kallsyms FILE   read: the kernel's symbols\n\n"
		"Examples:\n"
		"  perf-db profile start --pid $(pidof -s postgres)\n"
		"  perf-db profile read\n"
		"  perf-db profile read -o slow.db\n"
		"  perf-db profile stop\n",
	.main = profile_main,
};
