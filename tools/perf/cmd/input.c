// SPDX-License-Identifier: GPL-2.0-or-later
#include "cmd/input.h"

#include <sched.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/interrupt.h"

#define MAX_JOBS 256

static unsigned int usable_cores(void)
{
	cpu_set_t cores;

	return sched_getaffinity(0, sizeof(cores), &cores) ? 1 : min(CPU_COUNT(&cores), MAX_JOBS);
}

void input__init(struct input *input)
{
	*input = (struct input){ .options.jobs = usable_cores() };
}

/* The export goes on without it, as it does without any other binary. */
static int set_path(const char **path)
{
	*path = optarg;
	if (access(optarg, F_OK))
		warning("%s: %s", optarg, strerror(errno));
	return STATUS_DONE;
}

int input__option(struct input *input, const struct command *command, int found, char **argv)
{
	struct session_options *options = &input->options;

	switch (found) {
	case 'i':
		input->path = optarg;
		return STATUS_DONE;
	case 'j':
		return command__positive(command, "--jobs", MAX_JOBS, &options->jobs);
	case OPTION_ITRACE:
		if (optarg && itrace_options__parse(&options->itrace, optarg, &input->error))
			return command__misuse(command, "%s", input->error.message);
		options->itrace.given = optarg;
		return STATUS_DONE;
	case OPTION_NO_ITRACE:
		options->itrace = (struct itrace_options){ .given = true };
		return STATUS_DONE;
	case OPTION_SYMFS:
		return set_path(&options->machine.symfs);
	case OPTION_KALLSYMS:
		return set_path(&options->machine.kallsyms);
	case 'k':
		return set_path(&options->machine.vmlinux);
	default:
		return command__bad_option(command, found, argv);
	}
}

static const char *default_path(void)
{
	struct stat status;

	if (access("perf.data", F_OK) && !fstat(STDIN_FILENO, &status) && S_ISFIFO(status.st_mode))
		return "-";
	return "perf.data";
}

int input__open(struct input *input)
{
	interrupt__catch();
	return recording__open(&input->recording, input->path ?: default_path(), &input->error);
}

int input__start(struct input *input, const char *default_itrace)
{
	struct itrace_options *itrace = &input->options.itrace;
	int result = itrace->given ? 0 :
				     itrace_options__parse(itrace, default_itrace, &input->error);

	return result ?:
			session__new(&input->session, input->recording, &input->options,
				     &input->error);
}

int input__finish(struct input *input, int code)
{
	const struct recording_info *info = input->recording ? recording__info(input->recording) :
							       NULL;
	int status = STATUS_DONE;

	if (code) {
		status = command__fail(&input->error, code);
	} else if (info && info->damage) {
		notice("%s: %s; the result is incomplete", info->path, info->damage);
		status = STATUS_INCOMPLETE;
	}
	session__delete(input->session);
	if (input->recording)
		recording__close(input->recording);
	return status;
}
