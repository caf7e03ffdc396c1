// SPDX-License-Identifier: GPL-2.0-or-later
/* Chooses between the CPU's trace unit and the software engine. */
#include "record/record.h"

#include <stdio.h>
#include <string.h>

#include "record/hardware/hardware.h"
#include "record/hardware/trial.h"
#include "record/launch/counters.h"
#include "record/launch/private_output.h"
#include "record/launch/program.h"
#include "record/launch/runtimes.h"
#include "record/software/software.h"

#define DEFAULT_EVENT "intel_pt//u"

/* The first event that is a branch trace; failing that, the first event. */
static struct trace_event find_trace_event(const struct record_options *options)
{
	vector__for_each(text, &options->events) {
		struct trace_event event = trace_event__parse(*text);

		if (event.type)
			return event;
	}
	if (options->events.count)
		return trace_event__parse(options->events.items[0]);
	return trace_event__parse(options->samples ? "cycles" : DEFAULT_EVENT);
}

static int check_software(const struct record_options *options, const struct trace_event *event,
			  struct error *error)
{
	int err = trace_event__check_software(event, error);

	if (err)
		return err;
	if (options->events.count > 1)
		return error__set(error, -EINVAL,
				  "the software engine records one event at a time");
	if (options->kernel_flag)
		return error__set(error, -EINVAL, "the software engine has no %s",
				  options->kernel_flag);
	if (!strcmp(options->output, "-"))
		return error__set(error, -ESPIPE, "the software engine cannot write to a pipe");
	return 0;
}

static bool only_engine_counters(const char *list)
{
	for (struct counter counter; counter__next(&list, &counter);)
		if (!counter__is(&counter, "instructions") && !counter__is(&counter, "branches"))
			return false;
	return true;
}

/* @why_not_hardware is NULL if the user asked for the software engine. */
static int record_in_software(const struct record_options *options, const struct trace_event *event,
			      const char *why_not_hardware, int *status, struct error *error)
{
	const char *reason = why_not_hardware ?: "";
	struct error obstacle = { 0 };
	int err = check_software(options, event, &obstacle);

	if (err)
		return error__set(error, err, "%s%s%s", reason, why_not_hardware ? ", and " : "",
				  obstacle.message);
	if (!options->quiet)
		notice("%s%srecording with the software engine, which sees user space only", reason,
		       why_not_hardware ? ": " : "");
	if (!only_engine_counters(options->counters))
		warning("the software engine's markers count instructions and branches; "
			"for %s, record with -e cpu-clock",
			options->counters);
	return software__record(options, event, status, error);
}

static bool can_fall_back(const struct record_options *options, const struct trace_event *event,
			  const char *program)
{
	struct error ignored = { 0 };

	return options->engine == CHOOSE_AUTO && !check_software(options, event, &ignored) &&
	       (options->pids.count || !program__check(program, &ignored));
}

/* Markers need uprobes, which an ordinary user does not get even where the trace unit works. */
static int record_with_markers(const struct record_options *options,
			       const struct trace_event *event, const struct ring_sizes *sizes,
			       int *status, struct error *error)
{
	struct kernel_markers markers;
	char program[PATH_MAX] = "";
	struct error why = { 0 };
	int err;

	err = options->command[0] ? program__find(program, options->command[0], error) : 0;
	if (err)
		return err;
	err = kernel_markers__add(&markers, options, rings__are_per_thread(options, event), &why);
	if (markers.refused && can_fall_back(options, event, program))
		return record_in_software(options, event, error__message(&why, err), status, error);
	if (err && kernel_markers__requested(options))
		return error__set(error, err, "%s", error__message(&why, err));
	if (err)
		warning("recording without markers: %s", error__message(&why, err));
	err = hardware__record(options, event, sizes, &markers, status, error);
	kernel_markers__remove(&markers);
	return err;
}

static int record_watching(const struct record_options *options, const struct trace_event *event,
			   int *status, struct error *error)
{
	const struct watch_request *first = options->watches.items;
	char why[128];

	if (!event->type || !event->branches)
		return error__set(error, -EINVAL,
				  "%s needs a branch trace: intel_pt//u or intel_bts//u",
				  first->option);
	snprintf(why, sizeof(why), "%s is beyond trace hardware, which %s", first->option,
		 first->role == SITE_ONLY    ? "filters by address and would miss the callees" :
		 first->role == SITE_TRIGGER ? "cannot time a call while it records" :
					       "sees no values");
	if (options->engine == CHOOSE_HARDWARE)
		return error__set(error, -EINVAL, "%s; leave out --engine hardware", why);
	return record_in_software(options, event, options->engine == CHOOSE_AUTO ? why : NULL,
				  status, error);
}

int record__run(const struct record_options *options, int *status, struct error *error)
{
	struct trace_event event = find_trace_event(options);
	struct ring_sizes sizes = { 0 };
	struct error why = { 0 };
	int err;

	if (!event.type && options->last && !options->watches.count)
		return error__set(
			error, -EINVAL,
			"--last and --core need a branch trace: intel_pt//u or intel_bts//u");
	err = private_output__prepare(options->output, error);
	if (!err && options->names_language)
		err = runtimes__ask_for_names();
	if (err)
		return err;
	if (options->watches.count)
		return record_watching(options, &event, status, error);
	if (options->engine == CHOOSE_SOFTWARE)
		return record_in_software(options, &event, NULL, status, error);

	err = event.type ? trial__find_rings(&sizes, options, &event, &why) : 0;
	if (err == -EINTR)
		return err;
	if (err && options->engine == CHOOSE_AUTO)
		return record_in_software(options, &event, error__message(&why, err), status,
					  error);
	if (err && err != -EACCES)
		return error__set(error, err, "%s", error__message(&why, err));
	/* With --engine hardware, a perf that failed the trial runs anyway, to give its own message. */
	if (err)
		warning("%s", why.message);
	return record_with_markers(options, &event, &sizes, status, error);
}
