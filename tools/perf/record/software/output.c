// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/software/output.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "abi/notes.h"

/* The kernel numbers its PMUs as they register. Any number that is not a fixed one will do. */
#define TRACE_PMU_TYPE 8
#define CHUNKS_PER_RING 8
#define CHUNK_BRANCHES_MIN 256

static uint64_t pt_config(const struct trace_event *event)
{
	return PT_CONFIG_PASS_THROUGH | PT_CONFIG_TSC | (event->branches ? PT_CONFIG_BRANCH : 0) |
	       (event->ptwrites ? PT_CONFIG_PTW | PT_CONFIG_FUP_ON_PTW : 0);
}

static void describe_events(struct output *output)
{
	struct event *trace = &output->events[OUTPUT_TRACE];
	struct event *marker = &output->events[OUTPUT_MARKER];
	struct perf_event_attr common = {
		.sample_period = 1,
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME,
		.exclude_kernel = 1,
		.exclude_hv = 1,
		.exclude_guest = 1,
	};

	*trace = (struct event){ common, output->event->text, OUTPUT_TRACE };
	trace->attr.type = TRACE_PMU_TYPE;
	trace->attr.mmap = trace->attr.mmap2 = trace->attr.build_id = 1;
	trace->attr.comm = trace->attr.comm_exec = trace->attr.task = 1;

	*marker = (struct event){ common, MARKER_EVENT_NAME, OUTPUT_MARKER };
	marker->attr.type = PERF_TYPE_SOFTWARE;
	marker->attr.config = PERF_COUNT_SW_BPF_OUTPUT;
	marker->attr.sample_type |= PERF_SAMPLE_RAW;

	output->aux_parameters[AUX_PMU_TYPE] = TRACE_PMU_TYPE;
	output->aux_parameters[AUX_TIME_MULTIPLIER] = 1;
	output->aux_parameters[AUX_HAS_TIME_ZERO] = 1;
	if (output->event->type == AUXTRACE_INTEL_PT) {
		trace->attr.config = pt_config(output->event);
		output->aux_parameters[AUX_PT_TSC_BIT] = PT_CONFIG_TSC;
		output->aux_parameters[AUX_PT_NO_RETURN_COMPRESSION_BIT] =
			PT_CONFIG_NO_RETURN_COMPRESSION;
	}
}

static int create_file(const char *path, struct error *error)
{
	char old[PATH_MAX + 4];
	struct stat status;
	int fd;

	snprintf(old, sizeof(old), "%s.old", path);
	if (!stat(path, &status) && S_ISREG(status.st_mode) && status.st_size && rename(path, old))
		return error__from_errno(error, "cannot move %s to %s", path, old);
	fd = open(path, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
	return fd < 0 ? error__from_errno(error, "%s", path) : fd;
}

static int describe_failure(const struct output *output, struct error *error)
{
	if (output->failure)
		error__describe(error, "%s: %s", output->path, strerror(-output->failure));
	return output->failure;
}

static void keep_first_error(struct output *output, int err)
{
	if (!output->failure)
		output->failure = err;
}

int output__open(struct output *output, const struct record_options *options,
		 const struct trace_event *event, struct error *error)
{
	struct writer_layout layout = {
		.events = output->events,
		.event_count = OUTPUT_EVENTS,
		.aux_type = event->type,
		.aux_parameters = output->aux_parameters,
		.aux_parameter_count = event->type == AUXTRACE_INTEL_PT ? AUX_PT_PARAMETERS :
									  AUX_BTS_PARAMETERS,
		.command_line = options->command_line,
	};

	*output = (struct output){
		.path = options->output,
		.fd = create_file(options->output, error),
		.event = event,
		.branches_per_chunk = UINT64_MAX,
	};
	if (output->fd < 0)
		return output->fd;
	describe_events(output);
	keep_first_error(output, writer__open(&output->writer, output->fd, &layout));
	if (!output->failure)
		output->failure = writer__note(output->writer, NOTE_ENGINE, "software",
					       strlen("software"));
	if (!output->failure)
		output->failure = writer__note_number(output->writer, NOTE_SYNCS_FOR_CODE, 1);
	if (!output->failure && options->watch_roles & SITE_ONLY)
		keep_first_error(output, writer__note_number(output->writer, NOTE_ONLY, 1));
	if (options->last) {
		output->packs_rings = options->watch_roles & SITE_TRIGGER &&
				      event->type == AUXTRACE_INTEL_PT;
		output->branches_per_chunk = max(options->last / CHUNKS_PER_RING,
						 CHUNK_BRANCHES_MIN);
		keep_first_error(output, flight__new(&output->flight, options->last));
	}
	if (output->failure)
		output__close(output, false);
	return describe_failure(output, error);
}

void output__close(struct output *output, bool keep)
{
	struct stat status;

	if (!keep && !fstat(output->fd, &status) && S_ISREG(status.st_mode))
		unlink(output->path);
	flight__free(output->flight);
	writer__free(output->writer);
	close(output->fd);
}

static struct writer *resumed_writer(struct output *output)
{
	if (output->finished)
		keep_first_error(output, writer__resume(output->writer));
	output->finished = false;
	return output->writer;
}

void output__record(struct output *output, const struct record *record)
{
	output->newest = max(output->newest, record->time);
	keep_first_error(output, output->flight ? flight__record(output->flight, record) :
						  writer__record(resumed_writer(output), record));
}

void output__trace(struct output *output, const struct encoded_chunk *chunk)
{
	keep_first_error(output, output->flight ? flight__trace(output->flight, chunk) :
						  writer__aux(resumed_writer(output), chunk->queue,
							      &chunk->buffer, chunk->bytes));
}

void output__end_round(struct output *output)
{
	if (output->flight || output->newest == output->last_round)
		return;
	output->floor = output->last_round;
	output->last_round = output->newest;
	keep_first_error(output, writer__end_round(resumed_writer(output)));
}

void output__flush(struct output *output)
{
	keep_first_error(output, output->flight ? flight__prune(output->flight) :
						  writer__flush(output->writer));
}

void output__save_thread(struct output *output, int32_t tid)
{
	keep_first_error(output, flight__drain_thread(output->flight, resumed_writer(output), tid));
	output->is_partly_saved = true;
}

int output__save(struct output *output, struct error *error)
{
	struct writer *writer = resumed_writer(output);

	if (output->flight)
		keep_first_error(output, flight__drain(output->flight, writer));
	keep_first_error(output, writer__finish(writer));
	output->finished = true;
	output->is_partly_saved = false;
	return describe_failure(output, error);
}
