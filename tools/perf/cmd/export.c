// SPDX-License-Identifier: GPL-2.0-or-later
#include "cmd/export.h"

#include <sys/stat.h>

#include "cmd/progress.h"
#include "export/database.h"
#include "export/estimate.h"

static void warn_of_small_disk(const struct export_job *job, const struct recording_info *info)
{
	double needed = estimate__database_size(info, &job->filter);
	double available = estimate__free_space(job->db.path);

	if (needed > available)
		warning("%s may need %.0f MB, and its disk has %.0f MB free; --no-samples or --totals-only make it smaller",
			job->db.path, needed / 1e6, available / 1e6);
}

static bool is_same_file(const char *a, const char *b)
{
	struct stat first, second;

	return !stat(a, &first) && !stat(b, &second) && first.st_dev == second.st_dev &&
	       first.st_ino == second.st_ino;
}

static int open_output(struct export_job *job, struct db_writer **writer)
{
	struct error *error = &job->input.error;
	int err = db_writer__open(writer, &job->db, error);

	if (err == -EEXIST && !job->db.replace) {
		*error = (struct error){ 0 };
		error__describe(error, "%s: already exists; -f replaces it", job->db.path);
	}
	return err;
}

int export_job__try_output(struct export_job *job)
{
	struct db_writer *writer;
	int err = open_output(job, &writer);

	db_writer__close(writer);
	return err;
}

static int check_request(struct export_job *job, const struct recording_info *info)
{
	const struct export_filter *filter = &job->filter;

	if (is_same_file(info->path, job->db.path))
		return error__set(&job->input.error, -EINVAL,
				  "%s: this is the recording; the database needs another name",
				  job->db.path);
	if (info->aux_type == AUXTRACE_INTEL_BTS &&
	    (filter->from_time || filter->to_time || filter->min_call_time))
		return error__set(
			&job->input.error, -EINVAL,
			"%s: a BTS trace has no time to narrow it by; record with -e intel_pt//u",
			info->path);
	warn_of_small_disk(job, info);
	return 0;
}

static int write_database(struct export_job *job)
{
	struct input *input = &job->input;
	const struct recording_info *info = recording__info(input->recording);
	struct progress_bar bar;
	struct db_writer *writer;
	int err;

	input->options.calls = input->options.call_chains = true;
	job->db.mode = info->mode;
	job->db.group = info->group;
	job->db.jobs = input->options.jobs;
	progress_bar__init(&bar);
	err = check_request(job, info) ?: input__start(input, ITRACE_EVERY_BRANCH);
	if (err)
		return err;
	err = open_output(job, &writer);
	if (err)
		return err;
	err = export__to_database(input->session, &job->filter, writer, &bar.sink);
	db_writer__close(writer);
	progress_bar__erase(&bar);
	return err;
}

int export_job__run(struct export_job *job)
{
	int err = job->input.recording ? 0 : input__open(&job->input);

	if (!err)
		err = write_database(job);
	vector__free(&job->tids);
	return input__finish(&job->input, err);
}

static int export_main(int argc, char **argv)
{
	static const struct option options[] = {
		INPUT_LONG_OPTIONS,
		EXPORT_LONG_OPTIONS,
		{ "output", required_argument, NULL, 'o' },
		{ "time", required_argument, NULL, OPTION_TIME },
		{ "tid", required_argument, NULL, OPTION_TID },
		{ "help", no_argument, NULL, 'h' },
		{ 0 },
	};
	struct export_job job;
	int found, status = STATUS_DONE;

	export_job__init(&job);
	while (!status && (found = getopt_long(argc, argv, ":" INPUT_SHORT_OPTIONS "o:fh", options,
					       NULL)) != -1) {
		if (found == 'h') {
			vector__free(&job.tids);
			return command__help(&export_command);
		}
		status = export_job__option(&job, &export_command, found, argv);
	}
	if (!status && optind < argc)
		status = command__misuse(&export_command, "unexpected '%s': name the input with -i",
					 argv[optind]);
	if (!status)
		return export_job__run(&job);
	vector__free(&job.tids);
	return status;
}

const struct command export_command = {
	.name = "export",
	.summary = "turn a recording into an SQLite database",
	.help = "usage: perf-db export [-i perf.data] [-o trace.db] [OPTION...]\n\n"
		"Decodes a recording into a database with perf's schema, the call tree and its\n"
		"totals. Options that leave rows out never change the totals.\n\n"
		"Options:\n" INPUT_HELP EXPORT_HELP
		"      --time A,B        keep only rows between these times, in seconds\n"
		"      --tid LIST        keep only rows of these threads\n\n"
		"Examples:\n"
		"  perf-db export\n"
		"  perf-db export -i core -o crash.db\n"
		"  perf-db export -f --no-samples --min-cost 10000\n"
		"  perf record -g -o - -- make | perf-db export -i -\n",
	.main = export_main,
};
