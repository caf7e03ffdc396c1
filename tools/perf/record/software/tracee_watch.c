// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/software/tracee_watch.h"

#include <inttypes.h>
#include <time.h>

#include "abi/remark.h"
#include "base/text.h"
#include "data/format/capture.h"
#include "record/software/thread_records.h"

/* After this many notices of slow calls, there is at most one a second. */
#define EAGER_NOTICES 20
#define SECOND 1000000000ULL
/* A program has had time to load its libraries, and a misspelt name should not waste an hour. */
#define SECONDS_BEFORE_WARNING 3

int tracee_watch__note_remark(struct tracee_thread *thread, const struct message *message)
{
	size_t size = message->header.payload_size;
	struct capture capture = capture_reader__over(message->payload, size).capture;
	struct kept_arguments *kept;

	if (message->header.number != REMARK_ARGUMENTS || capture.depth >= KEPT_ARGUMENTS_MAX ||
	    !(thread->tracee->software->options->watch_roles & SITE_TRIGGER))
		return 0;
	kept = &thread->arguments[capture.depth];
	if (vector__reserve(kept, size + 1))
		return -ENOMEM;
	memcpy(kept->items, message->payload, size);
	kept->count = size;
	return 0;
}

void tracee_watch__forget(struct tracee_thread *thread)
{
	for (size_t i = 0; i < KEPT_ARGUMENTS_MAX; i++)
		vector__free(&thread->arguments[i]);
}

static void print_value(FILE *out, const struct capture_reader *reader)
{
	enum captured_kind kind = reader->value.kind;

	if (kind == CAPTURED_INTEGER)
		fprintf(out, "%" PRId64, reader->integer);
	else if (kind == CAPTURED_POINTER)
		fprintf(out, "%#" PRIx64, reader->integer);
	else if (kind == CAPTURED_NULL)
		fputs("NULL", out);
	else
		fprintf(out, "\"%.*s\"%s", reader->value.size, reader->bytes,
			kind == CAPTURED_CUT_TEXT ? "..." : "");
}

/* The caller frees the result, which may be NULL. */
static char *describe_arguments(const struct kept_arguments *kept)
{
	struct capture_reader reader = capture_reader__over(kept->items, kept->count);
	char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	if (!out)
		return NULL;
	fputc('(', out);
	for (int i = 0; capture_reader__next(&reader); i++) {
		fputs(i ? ", " : "", out);
		print_value(out, &reader);
	}
	fputc(')', out);
	fclose(out);
	return text;
}

/* The notice waits for the end of the round, when the file can be read. */
static int announce(struct tracee_thread *thread, const struct watch_request *request,
		    const struct kept_arguments *kept, uint64_t duration, uint64_t time)
{
	struct software *software = thread->tracee->software;
	struct slow_calls *slow = &software->slow_calls;
	uint64_t lost_until = flight__lost_until(software->output.flight, thread->tid);
	struct slow_call call = { request->function, NULL,
				  thread->tid,	     time,
				  duration,	     min(duration, time - lost_until) };

	if (slow->announced >= EAGER_NOTICES && time < slow->announced_at + SECOND)
		return 0;
	slow->announced++;
	slow->announced_at = time;
	if (vector__push(&slow->waiting, call))
		return -ENOMEM;
	if (kept && kept->count)
		vector__last(&slow->waiting)->arguments = describe_arguments(kept);
	return 0;
}

static void print_notice(const struct software *software, const struct slow_call *call)
{
	notice("%s%.600s took %.3f ms in thread %d, until %.6f: saved the trace in %s",
	       call->function, call->arguments ?: "", (double)call->duration / 1e6, call->tid,
	       (double)call->end / SECOND, software->output.path);
	if (call->kept_duration < call->duration)
		warning("the ring held only the last %.3f ms of that call, so reports will not show "
			"it whole; raise --last",
			(double)call->kept_duration / 1e6);
}

static void warn_of_depth(struct tracee_thread *thread)
{
	struct software *software = thread->tracee->software;

	if (!software->warned_of_depth)
		warning("%s has more than %d watched calls open in one thread: deeper ones are "
			"neither captured nor timed",
			thread->tracee->name, WATCHED_CALLS_MAX);
	software->warned_of_depth = true;
}

static void warn_of_sites(struct tracee_thread *thread)
{
	struct software *software = thread->tracee->software;

	if (!software->warned_of_sites)
		warning("more than %d functions of %s fit the names: the rest are not watched",
			SITES_MAX, thread->tracee->name);
	software->warned_of_sites = true;
}

int tracee_watch__take_time(struct tracee_thread *thread, const struct message *message,
			    uint64_t time)
{
	const struct engine_message *header = &message->header;
	struct software *software = thread->tracee->software;
	uint64_t start = calibration__convert(&software->clock, header->tsc - header->value);
	const struct watch_request *request;
	struct kept_arguments *kept;
	uint32_t depth;
	int err = 0;

	if (header->number == ENGINE_TOO_DEEP) {
		warn_of_depth(thread);
		return 0;
	}
	if (header->number == ENGINE_TOO_MANY_SITES) {
		warn_of_sites(thread);
		return 0;
	}
	if ((size_t)header->number >= software->options->watches.count ||
	    !software->output.flight || header->payload_size != sizeof(depth))
		return -EPROTO;
	request = &software->options->watches.items[header->number];
	memcpy(&depth, message->payload, sizeof(depth));
	kept = depth < KEPT_ARGUMENTS_MAX ? &thread->arguments[depth] : NULL;
	/* Reading on would push the call out of the ring. Other threads follow after the round. */
	if (time - start > request->threshold) {
		/* The ring may have lost the call's start. */
		if (kept && kept->count)
			tracee_thread__remark(thread, time, REMARK_ARGUMENTS, kept->items,
					      kept->count);
		else
			tracee_thread__split(thread, time);
		trace_buffer__cut(&thread->encoder.buffer);
		output__save_thread(&software->output, thread->tid);
		software->slow_calls.count++;
		err = announce(thread, request, kept, time - start, time);
	}
	if (kept)
		kept->count = 0;
	return err;
}

void tracee_watch__report(struct software *software, bool is_last)
{
	const struct record_options *options = software->options;
	struct slow_calls *slow = &software->slow_calls;

	vector__for_each(call, &slow->waiting) {
		if (!software->output.failure)
			print_notice(software, call);
		free(call->arguments);
	}
	vector__free(&slow->waiting);
	if (!software->ran || software->output.failure)
		return;
	if (is_last || time(NULL) > software->started + SECONDS_BEFORE_WARNING)
		watcher__warn_of_missing(&software->watcher, is_last);
	if (!is_last || !(options->watch_roles & SITE_TRIGGER))
		return;
	if (slow->count > slow->announced)
		notice("saved the trace of %" PRIu64 " slow calls in all", slow->count);
	else if (!slow->count && !options->quiet)
		notice("no call was slow enough for --trigger; %s holds only the last branches",
		       software->output.path);
}
