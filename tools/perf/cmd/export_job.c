// SPDX-License-Identifier: GPL-2.0-or-later
#include "cmd/export_job.h"

#include <sys/stat.h>

#include "base/db_format.h"
#include "base/interrupt.h"
#include "base/io.h"
#include "cmd/size_notice.h"
#include "export/database_sink.h"
#include "export/estimate.h"
#include "export/export.h"
#include "export/reexport.h"
#include "report/ask/trace_facts.h"
#include "report/cache.h"

/* What an export needs to know of its input, whether that is a recording or a database. */
struct source {
	const char *path;
	struct database *database; /* NULL for a recording */
	bool is_bts;
	double plain_size; /* an estimate, in bytes; 0 if there is none */
};

void export_job__init(struct export_job *job)
{
	*job = (struct export_job){ .db.path = "trace.db" };
	input__init(&job->input);
}

static void fall_back_to_compact(struct export_job *job)
{
	job->db.compact = true;
	notice("writing %s as a compact database instead, as with --compact", job->db.path);
}

static void check_disk(struct export_job *job, double needed)
{
	double available = estimate__free_space(job->db.path);

	if (job->db.compact || needed <= available)
		return;
	warning("%s may need %.0f MB, and its disk has %.0f MB free%s", job->db.path, needed / 1e6,
		available / 1e6,
		job->may_fall_back ? "" :
				     "; --compact, --no-samples or --totals-only make it smaller");
	if (job->may_fall_back)
		fall_back_to_compact(job);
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

static int check_request(struct export_job *job, const struct source *source)
{
	const struct export_filter *filter = &job->filter;

	if (io__is_same_file(source->path, job->db.path))
		return error__set(&job->input.error, -EINVAL,
				  "%s: this is the %s; the database needs another name",
				  job->db.path, source->database ? "input" : "recording");
	if (source->is_bts && (filter->from_time || filter->to_time || filter->min_call_time))
		return error__set(
			&job->input.error, -EINVAL,
			"%s: a BTS trace has no time to narrow it by; record with -e intel_pt//u",
			source->path);
	check_disk(job, source->plain_size);
	return 0;
}

static int send_rows(struct export_job *job, const struct source *source,
		     struct database_sink *output)
{
	if (job->cache_key) {
		struct value row[] = { value__integer(0), value__text(CACHE_KEY_NAME),
				       value__text(job->cache_key) };
		int err = db_writer__insert(output->db, TABLE_TRACE_INFO, row, ARRAY_SIZE(row));

		if (err)
			return err;
	}
	if (!source->database)
		return export__session(job->input.session, &job->filter, &output->sink);
	return reexport__database(source->database->sqlite, source->path, &job->filter,
				  &output->sink, db_writer__folder(output->db), &job->input.error);
}

static int write_database(struct export_job *job, const struct source *source)
{
	struct database_sink output;
	struct size_notice watch;
	struct db_writer *writer;
	int err;

	job->db.jobs = job->input.options.jobs;
	err = open_output(job, &writer);
	if (err)
		return err;
	size_notice__init(&watch, job->db.path, writer, source->plain_size);
	err = database_sink__open(&output, writer, job->db.jobs);
	output.sink.observer = &watch.sink;
	if (!err)
		err = send_rows(job, source, &output) ?: database_sink__finish(&output);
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
	struct source source;

	if (err)
		return err;
	info = recording__info(input->recording);
	source = (struct source){ .path = info->path,
				  .is_bts = info->aux_type == AUXTRACE_INTEL_BTS,
				  .plain_size = estimate__from_recording(input->recording,
									 &job->filter) };
	input->options.calls = input->options.call_chains = true;
	job->db.mode = info->mode;
	job->db.group = info->group;
	err = check_request(job, &source) ?: input__start(input, ITRACE_EVERY_BRANCH);
	if (err)
		return err;
	return write_database(job, &source);
}

/* The estimate was too low, and the disk is full. The unfinished file has gone already. */
static int export_again_as_compact(struct export_job *job, int err)
{
	struct input *input = &job->input;

	warning("%s", error__message(&input->error, err));
	fall_back_to_compact(job);
	session__delete(input->session);
	recording__close(input->recording);
	input->session = NULL;
	input->recording = NULL;
	input->error = (struct error){ 0 };
	return export_recording(job);
}

static int describe_database(struct export_job *job, struct source *source, bool *is_complete)
{
	struct trace_facts facts;
	int err = trace_facts__read(&facts, source->database);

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
	job->db.mode = status.st_mode;
	job->db.group = status.st_gid;
	return 0;
}

/* Returns the exit status. */
static int export_database(struct export_job *job)
{
	struct database database;
	struct source source = { .path = job->input.path, .database = &database };
	bool is_complete = true;
	int err;

	interrupt__catch();
	err = database__open(&database, source.path, &job->input.error) ?:
		      check_database(job, &database);
	if (!err)
		err = describe_database(job, &source, &is_complete) ?: check_request(job, &source);
	if (!err)
		err = write_database(job, &source);
	database__close(&database);
	if (err)
		return command__fail(&job->input.error, err);
	if (is_complete)
		return STATUS_DONE;
	notice("%s: its recording was cut short or damaged; the result is incomplete", source.path);
	return STATUS_INCOMPLETE;
}

static bool means_no_room(int err)
{
	return err == -ENOSPC || err == -EDQUOT || err == -EFBIG;
}

int export_job__run(struct export_job *job)
{
	struct input *input = &job->input;
	int status, err;

	if (!input->recording && input->path && db_file__kind(input->path) != DB_FILE_OTHER) {
		status = export_database(job);
	} else {
		err = export_recording(job);
		if (means_no_room(err) && job->may_fall_back && !job->db.compact && input->session)
			err = export_again_as_compact(job, err);
		status = input__finish(input, err);
	}
	vector__free(&job->tids);
	return status;
}
