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
/* Calls that never return leave their arguments behind, so all are dropped at this many. */
#define KEPT_ARGUMENTS_MAX (2 * SUSPENDED_CALLS_MAX)

/* The payload of a REMARK_ARGUMENTS. */
struct kept_arguments {
	size_t size;
	uint8_t bytes[];
};

int tracee_watch__note_remark(struct tracee_thread *thread, const struct message *message)
{
	struct software *software = thread->tracee->software;
	struct hash *arguments = &software->slow_calls.arguments;
	size_t size = message->header.payload_size;
	struct kept_arguments *kept;
	uint64_t id;

	if (message->header.number != REMARK_ARGUMENTS || !message->header.value)
		return 0;
	id = capture_reader__over(message->payload, size).capture.id;
	if (arguments->count >= KEPT_ARGUMENTS_MAX)
		tracee_watch__forget(software);
	free(hash__remove(arguments, thread->tracee->pid, id));
	kept = malloc(sizeof(*kept) + size);
	if (!kept || hash__put(arguments, thread->tracee->pid, id, kept)) {
		free(kept);
		return -ENOMEM;
	}
	kept->size = size;
	memcpy(kept->bytes, message->payload, size);
	return 0;
}

void tracee_watch__forget(struct software *software)
{
	hash__for_each(slot, &software->slow_calls.arguments)
		free(slot->value);
	hash__free(&software->slow_calls.arguments);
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
	struct capture_reader reader = capture_reader__over(kept->bytes, kept->size);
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
static int announce(struct software *software, struct slow_call call,
		    const struct kept_arguments *kept)
{
	struct slow_calls *slow = &software->slow_calls;
	uint64_t lost_until = flight__lost_until(software->output.flight, call.tid);

	if (slow->announced >= EAGER_NOTICES && call.end < slow->announced_at + SECOND)
		return 0;
	slow->announced++;
	slow->announced_at = call.end;
	call.kept_duration = min(call.duration, call.end - lost_until);
	if (vector__push(&slow->waiting, call))
		return -ENOMEM;
	if (kept)
		vector__last(&slow->waiting)->arguments = describe_arguments(kept);
	return 0;
}

static void print_notice(const struct software *software, const struct slow_call *call)
{
	const char *database = software->options->database;

	notice("%s%.600s took %.3f ms in thread %d, until %s%.6f: saved the trace %s %s",
	       call->function, call->arguments ?: "", (double)call->duration / 1e6, call->tid,
	       call->has_returned ? "" : "a jump left it at ", (double)call->end / SECOND,
	       database ? "for" : "in", database ?: software->output.path);
	if (call->kept_duration < call->duration)
		warning("the ring held only the last %.3f ms of that call, so reports will not show "
			"it whole; raise --last",
			(double)call->kept_duration / 1e6);
}

static bool is_first(bool *has_warned)
{
	bool had_warned = *has_warned;

	*has_warned = true;
	return !had_warned;
}

static void warn_of_limit(const struct tracee *tracee, int limit)
{
	struct software *software = tracee->software;

	if (limit == ENGINE_TOO_DEEP && is_first(&software->warned_of_depth))
		warning("%s has more than %d watched calls open in one thread: deeper ones are "
			"neither captured nor timed",
			tracee->name, WATCHED_CALLS_MAX);
	if (limit == ENGINE_TOO_MANY_SITES && is_first(&software->warned_of_sites))
		warning("more than %d functions of %s fit the names: the rest are not watched",
			SITES_MAX, tracee->name);
	if (limit == ENGINE_TOO_MANY_SUSPENDED && is_first(&software->warned_of_suspended))
		warning("%s has more than %d watched calls in coroutines that wait: the others are "
			"watched only until they wait",
			tracee->name, SUSPENDED_CALLS_MAX);
}

/* Reading on would push the call out of the ring. Other threads follow after the round. */
static int save_slow_call(struct tracee_thread *thread, struct slow_call call,
			  const struct kept_arguments *kept)
{
	struct software *software = thread->tracee->software;

	/* The ring may have lost the call's start. */
	if (kept)
		tracee_thread__remark(thread, call.end, REMARK_ARGUMENTS, kept->bytes, kept->size);
	else
		tracee_thread__split(thread, call.end);
	trace_buffer__cut(&thread->encoder.buffer);
	output__save_thread(&software->output, thread->tid);
	software->slow_calls.count++;
	return announce(software, call, kept);
}

int tracee_watch__take_time(struct tracee_thread *thread, const struct message *message,
			    uint64_t time)
{
	const struct engine_message *header = &message->header;
	struct software *software = thread->tracee->software;
	struct hash *arguments = &software->slow_calls.arguments;
	uint64_t start = calibration__convert(&software->clock, header->tsc - header->value);
	struct slow_call call = { .tid = thread->tid, .end = time, .duration = time - start };
	const struct watch_request *request;
	struct timed_call timed;
	int err = 0;

	if (header->number < 0) {
		warn_of_limit(thread->tracee, header->number);
		return 0;
	}
	if ((size_t)header->number >= software->options->watches.count ||
	    !software->output.flight || header->payload_size != sizeof(timed))
		return -EPROTO;
	request = &software->options->watches.items[header->number];
	memcpy(&timed, message->payload, sizeof(timed));
	call.function = request->function;
	call.has_returned = timed.has_returned;
	if (call.duration > request->threshold)
		err = save_slow_call(thread, call,
				     hash__find(arguments, thread->tracee->pid, timed.id));
	if (timed.has_returned)
		free(hash__remove(arguments, thread->tracee->pid, timed.id));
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
	if (is_last && !software->has_traced && watcher__has_found(&software->watcher, SITE_ONLY))
		warning("--only: no call of the function began during the recording, so the trace "
			"is empty; inlined copies and calls that were open already do not count");
	if (!is_last || !(options->watch_roles & SITE_TRIGGER))
		return;
	if (slow->count > slow->announced)
		notice("saved the trace of %" PRIu64 " slow calls in all", slow->count);
	else if (!slow->count && !options->quiet)
		notice("no call was slow enough for --trigger; %s holds only the last branches",
		       options->database ?: software->output.path);
}
