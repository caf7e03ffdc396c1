// SPDX-License-Identifier: GPL-2.0-or-later
#include "cmd/export_job.h"

#include <sys/stat.h>

#include "cmd/progress.h"
#include "export/database_sink.h"
#include "export/estimate.h"
#include "export/export.h"

void export_job__init(struct export_job *job)
{
	*job = (struct export_job){ .db.path = "trace.db" };
	input__init(&job->input);
}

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
	struct database_sink database;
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
	err = database_sink__open(&database, writer, job->db.jobs);
	database.sink.observer = &bar.sink;
	if (!err)
		err = export__session(input->session, &job->filter, &database.sink);
	if (!err)
		err = database_sink__finish(&database);
	database_sink__close(&database);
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
