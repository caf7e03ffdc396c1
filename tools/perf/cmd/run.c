// SPDX-License-Identifier: GPL-2.0-or-later
#include <limits.h>
#include <stdio.h>

#include "base/scratch_folder.h"
#include "cmd/export_options.h"
#include "cmd/record_options.h"
#include "report/summary.h"

#define RECORDING_NAME "/perf.data"

struct run {
	struct record_options record;
	struct export_job export;
	struct scratch_folder folder;
	char recording[PATH_MAX + sizeof(RECORDING_NAME)];
};

/* The recording goes beside the database: $TMPDIR may be in memory. */
static int make_folder(struct run *run, struct error *error)
{
	int err = scratch_folder__make(&run->folder, run->export.output.db.path, error);

	if (err)
		return err;
	snprintf(run->recording, sizeof(run->recording), "%s" RECORDING_NAME, run->folder.path);
	run->record.output = run->export.input.path = run->recording;
	run->record.database = run->export.output.db.path;
	return 0;
}

static int export_recording(struct run *run)
{
	int status = export_job__run(&run->export);

	if (status == STATUS_FAILED)
		notice("the recording is kept as %s", run->recording);
	return status;
}

static int record_and_export(struct run *run)
{
	struct error error = {};
	int program_status = 0, status;
	int err = destination__try(&run->export.output, &error);

	if (err)
		return command__fail(&error, err);
	err = make_folder(run, &error);
	if (err)
		return command__fail(&error, err);
	err = record__run(&run->record, &program_status, &error);
	status = err ? command__fail(&error, err) : export_recording(run);
	scratch_folder__close(&run->folder, !err && status == STATUS_FAILED);
	/* Print last: if standard error is a closed pipe, SIGPIPE ends us here. */
	if (status == STATUS_DONE || status == STATUS_INCOMPLETE)
		summary__print(run->export.output.db.path, run->record.names_language, stderr);
	return err || !program_status ? status : program_status;
}

static const struct option_spec decode_options[] = {
	{ "--jobs", 'j', "N", "threads for the export (all cores)",
	  TAKE_U32(struct input, options.jobs, 1, MAX_JOBS) },
	{ "--itrace", 0, "LETTERS", "as for 'perf-db export'",
	  TAKE_WITH(input__take_itrace, struct input, options.itrace) },
	{},
};

static const struct option_group groups[] = {
	{ database_options, .offset = offsetof(struct run, export) },
	{ size_options, .offset = offsetof(struct run, export) },
	{ decode_options, .offset = offsetof(struct run, export.input) },
	{ recorder_options, .offset = offsetof(struct run, record) },
	{ perf_record_options, offsetof(struct run, record), .heading = PERF_RECORD_HEADING },
	{},
};

static int run_main(int argc, char **argv)
{
	struct operands operands;
	struct run run = {};
	int status;

	export_job__init(&run.export);
	run.export.output.may_fall_back = true;
	record_options__init(&run.record, argv);
	status = options__parse(&run_command, &run, argc, argv, &operands);
	if (!status)
		status = record_options__set_command(&run.record, &run_command, &operands);
	if (!status && perf_flags__have(&run.record, "--switch-output"))
		status = command__misuse(
			&run_command,
			"run exports one recording, so --switch-output needs 'record'");
	if (!status)
		status = record_and_export(&run);
	record_options__free(&run.record);
	return status;
}

const struct command run_command = {
	.name = "run",
	.summary = "record a program, export it, and print its top functions",
	.usage = "[-o trace.db] [OPTION...] [--] COMMAND [ARG...]\n"
		 "[-o trace.db] [OPTION...] -p PID",
	.description =
		"Records the command and exports the recording. Leaves the command's input and "
		"output alone, and exits with its status.",
	.examples = "perf-db run -- sqlite3 :memory: 'select 1'\n"
		    "perf-db run -f --totals-only -- python3 long_job.py\n"
		    "perf-db run -o sampled.db -e cpu-clock -g -- make",
	.groups = groups,
	.options_come_first = true,
	.operand_completion = COMPLETE_PROGRAMS,
	.main = run_main,
};
