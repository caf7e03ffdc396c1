// SPDX-License-Identifier: GPL-2.0-or-later
/* Chooses between the CPU's trace unit and the software engine. */
#include "record/record.h"

#include <string.h>

#include "record/hardware/hardware.h"
#include "record/launch/private_output.h"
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
	if (options->attaches)
		return error__set(error, -EINVAL,
				  "the software engine cannot attach: it traces only a command "
				  "that it starts");
	if (options->kernel_flag)
		return error__set(error, -EINVAL, "the software engine has no %s",
				  options->kernel_flag);
	if (!strcmp(options->output, "-"))
		return error__set(error, -ESPIPE, "the software engine cannot write to a pipe");
	return 0;
}

static bool only_engine_counters(const char *list)
{
	while (*list) {
		size_t length = strcspn(list, ",");

		if (strncmp(list, "instructions", length) != 0 &&
		    strncmp(list, "branches", length) != 0)
			return false;
		list += length + (list[length] == ',');
	}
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
		notice("%s%srecording with the software engine (Valgrind), which sees user space only",
		       reason, why_not_hardware ? ": " : "");
	if (options->counters && !only_engine_counters(options->counters))
		warning("the software engine's markers count instructions and branches; "
			"for %s, record with -e cpu-clock",
			options->counters);
	return software__record(options, event, status, error);
}

int record__run(const struct record_options *options, int *status, struct error *error)
{
	struct trace_event event = find_trace_event(options);
	struct error why = { 0 };
	int err;

	if (!event.type && options->last)
		return error__set(
			error, -EINVAL,
			"--last and --core need a branch trace: intel_pt//u or intel_bts//u");
	err = private_output__prepare(options->output, error);
	if (err)
		return err;
	if (options->engine == CHOOSE_SOFTWARE)
		return record_in_software(options, &event, NULL, status, error);
	err = event.type ? hardware__try(&event, &why) : 0;
	/* With --engine hardware, run a perf that failed the trial anyway, to show its message. */
	if (!err || (err == -EACCES && options->engine == CHOOSE_HARDWARE))
		return hardware__record(options, &event, status, error);
	if (err == -EINTR)
		return err;
	if (options->engine == CHOOSE_HARDWARE)
		return error__set(error, err, "%s", error__message(&why, err));
	return record_in_software(options, &event, error__message(&why, err), status, error);
}
