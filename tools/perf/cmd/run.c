// SPDX-License-Identifier: GPL-2.0-or-later
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "cmd/export.h"
#include "cmd/record_options.h"
#include "report/ask/summary.h"

#define RECORDING_NAME "/perf.data"

struct run {
	struct record_options record;
	struct export_job export;
	char **argv;
	char folder[PATH_MAX], recording[PATH_MAX + sizeof(RECORDING_NAME)];
};

static int take_option(void *context, int found, const char *value)
{
	struct run *run = context;

	(void)value;
	return export_job__option(&run->export, &run_command, found, run->argv);
}

/* The recording goes beside the database: $TMPDIR may be in memory. */
static int make_folder(struct run *run, struct error *error)
{
	const char *path = run->export.db.path;

	snprintf(run->folder, sizeof(run->folder), "%s.XXXXXX", path);
	if (!mkdtemp(run->folder))
		return error__from_errno(error, "%s", path);
	snprintf(run->recording, sizeof(run->recording), "%s" RECORDING_NAME, run->folder);
	run->record.output = run->export.input.path = run->recording;
	return 0;
}

static int export_recording(struct run *run)
{
	int status = export_job__run(&run->export);

	if (status == STATUS_FAILED)
		notice("the recording is kept as %s", run->recording);
	else
		unlink(run->recording);
	return status;
}

static int record_and_export(struct run *run)
{
	struct error error = { 0 };
	int result = export_job__try_output(&run->export), program_status = 0, status;

	if (result)
		return command__fail(&run->export.input.error, result);
	result = make_folder(run, &error);
	if (result)
		return command__fail(&error, result);
	result = record__run(&run->record, &program_status, &error);
	status = result ? command__fail(&error, result) : export_recording(run);
	rmdir(run->folder);
	/* Last, since its reader may have gone, and SIGPIPE ends us. */
	if (status == STATUS_DONE || status == STATUS_INCOMPLETE)
		summary__print(run->export.db.path, stderr);
	return result || !program_status ? status : program_status;
}

static int run_main(int argc, char **argv)
{
	static const struct option long_options[] = {
		EXPORT_LONG_OPTIONS,
		{ "output", required_argument, NULL, 'o' },
		{ "jobs", required_argument, NULL, 'j' },
		{ "itrace", required_argument, NULL, OPTION_ITRACE },
		{ 0 },
	};
	struct run run = { .argv = argv };
	struct own_options own = { "o:fj:", long_options, take_option, &run };
	int status;

	export_job__init(&run.export);
	status = record_options__parse(&run.record, &run_command, &own, argc, argv);
	if (status == STATUS_DONE)
		status = record_and_export(&run);
	record_options__free(&run.record);
	return status == STATUS_HELPED ? STATUS_DONE : status;
}

const struct command run_command = {
	.name = "run",
	.summary = "record a program, export it, and print its top functions",
	.help = "usage: perf-db run [-o trace.db] [OPTION...] [--] COMMAND [ARG...]\n\n"
		"Records the command and exports the recording. Leaves the command's input and\n"
		"output alone, and exits with its status.\n\n"
		"Options:\n" EXPORT_HELP
		"  -j, --jobs N          threads for the export (all cores)\n"
		"      --itrace=LETTERS  as for 'perf-db export'\n" RECORD_HELP "\n"
		"Examples:\n"
		"  perf-db run -- sqlite3 :memory: 'select 1'\n"
		"  perf-db run -f --totals-only -- python3 long_job.py\n"
		"  perf-db run -o sampled.db -e cpu-clock -g -- make\n",
	.main = run_main,
};
