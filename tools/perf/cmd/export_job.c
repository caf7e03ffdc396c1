// SPDX-License-Identifier: GPL-2.0-or-later
#include "cmd/export_job.h"

#include <sys/stat.h>

#include "base/db_format.h"
#include "base/interrupt.h"
#include "cmd/size_notice.h"
#include "export/database_sink.h"
#include "export/estimate.h"
#include "export/export.h"
#include "export/reexport.h"
#include "report/ask/trace_facts.h"
#include "report/cache.h"

void export_job__init(struct export_job *job)
{
	*job = (struct export_job){ .output.db.path = "trace.db" };
	input__init(&job->input);
}

/* @database is the input, or NULL if that is a recording. */
static int send_rows(struct export_job *job, struct database *database,
		     struct database_sink *output)
{
	if (job->cache_key) {
		struct value row[] = { value__integer(0), value__text(CACHE_KEY_NAME),
				       value__text(job->cache_key) };
		int err = db_writer__insert(output->db, TABLE_TRACE_INFO, row, ARRAY_SIZE(row));

		if (err)
			return err;
	}
	if (!database)
		return export__session(job->input.session, &job->filter, &output->sink);
	return reexport__database(database->sqlite, database->path, &job->filter, &output->sink,
				  db_writer__folder(output->db), &job->input.error);
}

static int write_database(struct export_job *job, struct database *database, double plain_size)
{
	struct database_sink output;
	struct size_notice watch;
	struct db_writer *writer;
	int err;

	job->output.db.jobs = job->input.options.jobs;
	err = destination__open(&job->output, &writer, &job->input.error);
	if (err)
		return err;
	size_notice__init(&watch, job->output.db.path, writer, plain_size);
	err = database_sink__open(&output, writer, job->output.db.jobs);
	output.sink.observer = &watch.sink;
	if (!err)
		err = send_rows(job, database, &output) ?: database_sink__finish(&output);
	database_sink__close(&output);
	db_writer__close(writer);
	progress_bar__erase(&watch.bar);
	return err;
}

static int export_recording(struct export_job *job)
{
	struct input *input = &job->input;
	int err = input->recording ? 0 : input__open(input);
	const struct recording_info *info;
	struct export_source source;

	if (err)
		return err;
	info = recording__info(input->recording);
	source = (struct export_source){ .path = info->path,
					 .is_bts = info->aux_type == AUXTRACE_INTEL_BTS,
					 .plain_size = estimate__from_recording(input->recording,
										&job->filter) };
	input->options.calls = input->options.call_chains = true;
	job->output.db.mode = info->mode;
	job->output.db.group = info->group;
	err = destination__prepare(&job->output, &source, &job->filter, &input->error);
	if (!err)
		err = input__start(input, ITRACE_EVERY_BRANCH);
	if (err)
		return err;
	return write_database(job, NULL, source.plain_size);
}

/* The unfinished file of the first export has gone already. */
static int export_again(struct export_job *job)
{
	struct input *input = &job->input;

	session__delete(input->session);
	recording__close(input->recording);
	input->session = NULL;
	input->recording = NULL;
	input->error = (struct error){ 0 };
	return export_recording(job);
}

static int describe_database(struct export_job *job, struct database *database,
			     struct export_source *source, bool *is_complete)
{
	struct trace_facts facts;
	int err = trace_facts__read(&facts, database);

	if (err)
		return err;
	source->is_bts = facts.is_bts;
	*is_complete = facts.is_complete;
	if (!facts.is_narrowed)
		source->plain_size = estimate__from_counts(facts.samples, facts.branches,
							   &job->filter);
	return 0;
}

static int check_database(struct export_job *job, struct database *database)
{
	struct stat status;
	int64_t version;
	int err = database__integer(database, &version, "PRAGMA user_version");

	if (err)
		return err;
	if (version != DB_COMPACT_VERSION)
		return error__set(
			database->error, -EINVAL,
			"%s: a plain database; only a recording or a compact database can be exported",
			database->path);
	if (job->input.options.itrace.given)
		return error__set(database->error, -EINVAL,
				  "%s: a database is decoded already, so --itrace cannot apply",
				  database->path);
	if (stat(database->path, &status))
		return error__from_errno(database->error, "%s", database->path);
	job->output.db.mode = status.st_mode;
	job->output.db.group = status.st_gid;
	return 0;
}

/* Returns the exit status. */
static int export_database(struct export_job *job)
{
	struct database database;
	struct export_source source = { .path = job->input.path, .is_database = true };
	bool is_complete = true;
	int err;

	interrupt__catch();
	err = database__open(&database, source.path, &job->input.error) ?:
		      check_database(job, &database);
	if (!err)
		err = describe_database(job, &database, &source, &is_complete);
	if (!err)
		err = destination__prepare(&job->output, &source, &job->filter, &job->input.error);
	if (!err)
		err = write_database(job, &database, source.plain_size);
	database__close(&database);
	if (err)
		return command__fail(&job->input.error, err);
	if (is_complete)
		return STATUS_DONE;
	notice("%s: its recording was cut short or damaged; the result is incomplete", source.path);
	return STATUS_INCOMPLETE;
}

int export_job__run(struct export_job *job)
{
	struct input *input = &job->input;
	int status, err;

	if (!input->recording && input->path && db_file__kind(input->path) != DB_FILE_OTHER) {
		status = export_database(job);
	} else {
		err = export_recording(job);
		if (input->session && destination__recover(&job->output, err, &input->error))
			err = export_again(job);
		status = input__finish(input, err);
	}
	vector__free(&job->tids);
	return status;
}
