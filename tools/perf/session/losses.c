// SPDX-License-Identifier: GPL-2.0-or-later
/* Nothing is lost silently: each kind has a counter, a warning, and rows where it has a place. */

#include <inttypes.h>
#include <stdio.h>

#include "session/state.h"

/* More than this many are only in trace_errors. */
#define MAX_FILE_WARNINGS 20

static const struct {
	const char *name, *description;
} kinds[LOSS_KIND_COUNT] = {
	[LOSS_RECORDS] = { "lost_records", "records that the kernel lost" },
	[LOSS_SAMPLES] = { "lost_samples", "samples that the kernel lost" },
	[LOSS_OVERWRITTEN] = { "overwritten_samples", "samples overwritten in the ring" },
	[LOSS_THROTTLES] = { "throttles", "times that sampling was throttled" },
	[LOSS_TRUNCATED_TRACES] = { "truncated_traces", "times that the trace buffer was full" },
	[LOSS_UNDECODED_BYTES] = { "undecoded_trace_bytes", NULL },
	[LOSS_STACK_DUMPS] = { "undecoded_stack_dumps", "DWARF stack dumps" },
	[LOSS_AUX_SAMPLES] = { "undecoded_aux_samples", "pieces of trace inside samples" },
	[LOSS_UNKNOWN_RECORDS] = { "unknown_records", "records of unknown types" },
	[LOSS_LATE_RECORDS] = { "late_records", NULL },
	[LOSS_MISSING_FILES] = { "missing_files", NULL },
	[LOSS_GAPS] = { "trace_gaps", "gaps in the branch trace" },
	[LOSS_UNDECIDED] = { "undecided_calls", "calls that the trace does not decide" },
};

bool session__loss(const struct session *session, size_t index, struct loss *loss)
{
	if (index >= LOSS_KIND_COUNT)
		return false;
	*loss = (struct loss){ kinds[index].name, session->losses[index] };
	return true;
}

int losses__deliver(struct session *session, enum loss_kind kind, uint64_t count,
		    struct trace_error error)
{
	session->losses[kind] += count;
	error.sample_id = session->sample_id;
	if (!session->sink->error || (error.code && !session->options.itrace.errors))
		return 0;
	return session->sink->error(session->sink, &error);
}

static int report_missing_file(struct session *session, struct dso *dso)
{
	char id[BUILD_ID_TEXT_SIZE], *message;
	int result;

	if (asprintf(&message, "%s (build id %s): %s", dso->long_name,
		     dso->build_id.size ? build_id__format(&dso->build_id, id) : "not recorded",
		     dso__problem(dso)) < 0)
		return -ENOMEM;
	if (session->losses[LOSS_MISSING_FILES] < MAX_FILE_WARNINGS)
		warning("%s; %s", message,
			dso->is_kernel ?
				"give --vmlinux or --kallsyms" :
				"put it under --symfs DIR, or add it with 'perf buildid-cache -a'");
	result = losses__deliver(
		session, LOSS_MISSING_FILES, 1,
		(struct trace_error){ .kind = "missing-file", .message = message, .cpu = NO_CPU });
	free(message);
	return result;
}

static int report_missing_files(struct session *session, struct machine *machine)
{
	size_t position = 0;
	struct dso *dso;
	int result = 0;

	while (!result && (dso = machine__next_missing_dso(machine, &position)))
		result = report_missing_file(session, dso);
	return result;
}

/* NULL for a loss that needs no warning. */
static const char *describe(const struct session *session, enum loss_kind kind)
{
	/* A flight recorder was asked to forget. */
	if (kind == LOSS_OVERWRITTEN && session->info->aux_type)
		return NULL;
	if (kind != LOSS_UNDECODED_BYTES)
		return kinds[kind].description;
	switch (session->info->aux_type) {
	case AUXTRACE_ARM_CORESIGHT:
	case AUXTRACE_SIMPLEPERF_CORESIGHT:
		return "bytes of an ARM CoreSight trace";
	case AUXTRACE_ARM_SPE:
		return "bytes of an ARM SPE trace";
	default:
		return "bytes of a trace that is neither BTS nor PT";
	}
}

static void warn_of(const struct session *session, const char *remark, enum loss_kind first,
		    enum loss_kind last)
{
	char list[1024];
	size_t size = 0;

	for (enum loss_kind kind = first; kind <= last; kind++)
		if (session->losses[kind] && describe(session, kind))
			size += snprintf(list + size, sizeof(list) - size, "%s%s: %" PRIu64,
					 size ? "; " : "", describe(session, kind),
					 session->losses[kind]);
	if (size)
		warning("%s: %s%s", session->info->path, list, remark);
}

int losses__conclude(struct session *session)
{
	const struct recording_info *info = session->info;
	uint64_t *losses = session->losses;
	int result = report_missing_files(session, session->host);

	vector__for_each(guest, &session->guests)
		result = result ?: report_missing_files(session, *guest);
	if (losses[LOSS_MISSING_FILES] > MAX_FILE_WARNINGS)
		warning("%" PRIu64 " more files are missing; trace_errors lists them",
			losses[LOSS_MISSING_FILES] - MAX_FILE_WARNINGS);

	losses[LOSS_OVERWRITTEN] = recording__note_number(session->recording, NOTE_OVERWRITTEN);
	losses[LOSS_UNKNOWN_RECORDS] = info->unknown_records;
	losses[LOSS_LATE_RECORDS] = info->late_records;
	if (info->aux_type != AUXTRACE_INTEL_PT && info->aux_type != AUXTRACE_INTEL_BTS)
		losses[LOSS_UNDECODED_BYTES] = info->aux_size;
	warn_of(session, "", LOSS_RECORDS, LOSS_TRUNCATED_TRACES);
	warn_of(session, " (not decoded)", LOSS_UNDECODED_BYTES, LOSS_UNKNOWN_RECORDS);
	warn_of(session, " (a database lists them in trace_errors)", LOSS_GAPS, LOSS_UNDECIDED);

	if (result || !info->damage || !session->sink->error)
		return result;
	return session->sink->error(session->sink,
				    &(struct trace_error){ .kind = "damaged-input",
							   .message = info->damage,
							   .sample_id = session->sample_id,
							   .cpu = NO_CPU });
}
