// SPDX-License-Identifier: GPL-2.0-or-later
#include "cmd/input.h"

#include <sched.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/db_format.h"
#include "base/interrupt.h"

static unsigned int usable_cores(void)
{
	cpu_set_t cores;

	return sched_getaffinity(0, sizeof(cores), &cores) ? 1 : min(CPU_COUNT(&cores), MAX_JOBS);
}

void input__init(struct input *input)
{
	*input = (struct input){ .options.jobs = usable_cores() };
}

/* A missing file is only a warning, as any other missing binary is. */
static int take_path(const struct option_value *value)
{
	if (access(value->text, F_OK))
		warning("%s: %s", value->text, strerror(errno));
	return option__take_text(value);
}

int input__take_itrace(const struct option_value *value)
{
	struct itrace_options *itrace = value->field;
	struct error error = {};

	if (value->text && itrace_options__parse(itrace, value->text, &error))
		return command__misuse(value->command, "%s", error.message);
	itrace->given = value->text;
	return STATUS_DONE;
}

static int take_no_itrace(const struct option_value *value)
{
	*(struct itrace_options *)value->field = (struct itrace_options){ .given = true };
	return STATUS_DONE;
}

const struct option_spec input_options[] = {
	{ "--input", 'i', "FILE", "a perf.data, a core file, or - for a pipe (perf.data)",
	  TAKE_TEXT(struct input, path) },
	{ "--jobs", 'j', "N", "threads to use (all cores)",
	  TAKE_U32(struct input, options.jobs, 1, MAX_JOBS) },
	{ "--itrace", 0, "LETTERS",
	  "what to make from a branch trace: b branches, c calls, r returns, x transactions, "
	  "w ptwrites, p power events, e errors, iN[i|ns|us|ms] an instruction in each period; "
	  "for script also gN a call chain and lN the last branches with each, sN to skip N samples",
	  TAKE_WITH(input__take_itrace, struct input, options.itrace), .value_is_optional = true },
	{ "--no-itrace", 0, NULL, "leave branch traces undecoded",
	  TAKE_WITH(take_no_itrace, struct input, options.itrace) },
	{},
};

const struct option_spec binaries_options[] = {
	{ "--symfs", 0, "DIR", "look for binaries under DIR",
	  TAKE_WITH(take_path, struct input, options.machine.symfs) },
	{ "--vmlinux", 'k', "FILE", "the kernel's image",
	  TAKE_WITH(take_path, struct input, options.machine.vmlinux) },
	{ "--kallsyms", 0, "FILE", "the kernel's symbols",
	  TAKE_WITH(take_path, struct input, options.machine.kallsyms) },
	{},
};

static const char *default_path(void)
{
	struct stat status;

	if (access("perf.data", F_OK) && !fstat(STDIN_FILENO, &status) && S_ISFIFO(status.st_mode))
		return "-";
	return "perf.data";
}

int input__open(struct input *input)
{
	const char *path = input->path ?: default_path();

	interrupt__catch();
	if (strcmp(path, "-") != 0 && db_file__kind(path) != DB_FILE_OTHER)
		return error__set(
			&input->error, -EINVAL,
			"%s: a database, not a recording; 'perf-db query' and 'perf-db report' read it",
			path);
	return recording__open(&input->recording, path, &input->error);
}

int input__start(struct input *input, const char *default_itrace)
{
	struct itrace_options *itrace = &input->options.itrace;

	if (!itrace->given) {
		int err = itrace_options__parse(itrace, default_itrace, &input->error);

		if (err)
			return err;
	}
	return session__new(&input->session, input->recording, &input->options, &input->error);
}

int input__finish(struct input *input, int err)
{
	const struct recording_info *info = input->recording ? recording__info(input->recording) :
							       NULL;
	int status = STATUS_DONE;

	if (err) {
		status = command__fail(&input->error, err);
	} else if (info && info->damage) {
		notice("%s: %s; the result is incomplete", info->path, info->damage);
		status = STATUS_INCOMPLETE;
	}
	session__delete(input->session);
	if (input->recording)
		recording__close(input->recording);
	return status;
}
