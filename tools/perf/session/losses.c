// SPDX-License-Identifier: GPL-2.0-or-later
#include "session/losses.h"

#include <inttypes.h>
#include <stdio.h>

#include "abi/notes.h"

/* Further missing files are listed only in trace_errors. */
#define MAX_FILE_WARNINGS 20

static const struct {
	const char *name;
	const char *description; /* for the warning; NULL if it is made in another way */
} kinds[LOSS_KIND_COUNT] = {
	[LOSS_RECORDS] = { "lost_records", "records that the kernel lost" },
	[LOSS_SAMPLES] = { "lost_samples", "samples that the kernel lost" },
	[LOSS_OVERWRITTEN] = { "overwritten_samples", "samples overwritten in the ring" },
	[LOSS_THROTTLES] = { "throttles", "times that sampling was throttled" },
	[LOSS_TRUNCATED_TRACES] = { "truncated_traces", "times that the trace buffer was full" },
	[LOSS_CUT_STACKS] = { "cut_stack_dumps",
			      "stacks that were deeper than their dump (see --call-graph dwarf,SIZE)" },
	[LOSS_UNDECODED_BYTES] = { "undecoded_trace_bytes", NULL },
	[LOSS_STACK_DUMPS] = { "undecoded_stack_dumps", "DWARF stack dumps" },
	[LOSS_AUX_SAMPLES] = { "undecoded_aux_samples", "pieces of trace inside samples" },
	[LOSS_UNKNOWN_RECORDS] = { "unknown_records", "records of unknown types" },
	[LOSS_LATE_RECORDS] = { "late_records", NULL },
	[LOSS_MISSING_FILES] = { "missing_files", NULL },
	[LOSS_GAPS] = { "trace_gaps", "gaps in the branch trace" },
	[LOSS_UNDECIDED] = { "undecided_calls", "calls that the trace does not decide" },
	[LOSS_UNDECIDED_INSNS] = { "undecided_insns", NULL },
};

const char *loss_kind__name(enum loss_kind kind)
{
	return kinds[kind].name;
}

static int deliver_error(struct output *output, struct trace_error error)
{
	error.sample_id = output->sample_id;
	return output->sink->error ? output->sink->error(output->sink, &error) : 0;
}

int losses__report(struct losses *losses, enum loss_kind kind, uint64_t count,
		   struct trace_error error)
{
	losses->counts[kind] += count;
	if (error.code && !losses->decoder_errors)
		return 0;
	return deliver_error(losses->output, error);
}

static int report_missing_file(struct losses *losses, struct dso *dso)
{
	char id[BUILD_ID_TEXT_SIZE], *message;
	int err;

	if (asprintf(&message, "%s (build id %s): %s", dso->long_name,
		     dso->build_id.size ? build_id__format(&dso->build_id, id) : "not recorded",
		     dso__problem(dso)) < 0)
		return -ENOMEM;
	if (losses->counts[LOSS_MISSING_FILES] < MAX_FILE_WARNINGS)
		warning("%s; %s", message,
			dso->is_kernel ?
				"give --vmlinux or --kallsyms" :
				"put it under --symfs DIR, or add it with 'perf buildid-cache -a'");
	err = losses__report(
		losses, LOSS_MISSING_FILES, 1,
		(struct trace_error){ .kind = "missing-file", .message = message, .cpu = NO_CPU });
	free(message);
	return err;
}

static int report_missing_files(struct losses *losses, struct machine *machine)
{
	size_t position = 0;
	struct dso *dso;
	int err = 0;

	while (!err && (dso = machine__next_missing_dso(machine, &position)))
		err = report_missing_file(losses, dso);
	return err;
}

/* NULL for a loss that needs no warning. */
static const char *describe(const struct recording_info *info, enum loss_kind kind)
{
	/* A flight recorder overwrites old branches on purpose. */
	if (kind == LOSS_OVERWRITTEN && info->aux_type)
		return NULL;
	if (kind != LOSS_UNDECODED_BYTES)
		return kinds[kind].description;
	switch (info->aux_type) {
	case AUXTRACE_ARM_CORESIGHT:
	case AUXTRACE_SIMPLEPERF_CORESIGHT:
		return "bytes of an ARM CoreSight trace";
	case AUXTRACE_ARM_SPE:
		return "bytes of an ARM SPE trace";
	default:
		return "bytes of a trace that is neither BTS nor PT";
	}
}

/* One warning for the kinds from @first to @last, if any of them occurred. */
static void warn_of(const struct losses *losses, const struct recording_info *info,
		    const char *remark, enum loss_kind first, enum loss_kind last)
{
	char list[1024];
	size_t size = 0;

	for (enum loss_kind kind = first; kind <= last; kind++)
		if (losses->counts[kind] && describe(info, kind))
			size += snprintf(list + size, sizeof(list) - size, "%s%s: %" PRIu64,
					 size ? "; " : "", describe(info, kind),
					 losses->counts[kind]);
	if (size)
		warning("%s: %s%s", info->path, list, remark);
}

int losses__finish(struct losses *losses, const struct recording *recording,
		   const struct machines *machines)
{
	const struct recording_info *info = recording__info(recording);
	uint64_t *counts = losses->counts;
	int err = report_missing_files(losses, machines->host);

	for (size_t i = 0; !err && i < machines->guests.count; i++)
		err = report_missing_files(losses, machines->guests.items[i]);
	if (counts[LOSS_MISSING_FILES] > MAX_FILE_WARNINGS)
		warning("%" PRIu64 " more files are missing; trace_errors lists them",
			counts[LOSS_MISSING_FILES] - MAX_FILE_WARNINGS);

	counts[LOSS_OVERWRITTEN] = recording__note_number(recording, NOTE_OVERWRITTEN);
	counts[LOSS_UNKNOWN_RECORDS] = info->unknown_records;
	counts[LOSS_LATE_RECORDS] = info->late_records;
	if (info->aux_type != AUXTRACE_INTEL_PT && info->aux_type != AUXTRACE_INTEL_BTS)
		counts[LOSS_UNDECODED_BYTES] = info->aux_size;
	warn_of(losses, info, "", LOSS_RECORDS, LOSS_CUT_STACKS);
	warn_of(losses, info, " (record with a larger -m ,PAGES, or with --engine software)",
		LOSS_TRUNCATED_TRACES, LOSS_TRUNCATED_TRACES);
	warn_of(losses, info, " (not decoded)", LOSS_UNDECODED_BYTES, LOSS_UNKNOWN_RECORDS);
	warn_of(losses, info, " (a database lists them in trace_errors)", LOSS_GAPS,
		LOSS_UNDECIDED);

	if (err || !info->damage)
		return err;
	return deliver_error(losses->output, (struct trace_error){ .kind = "damaged-input",
								   .message = info->damage,
								   .cpu = NO_CPU });
}
