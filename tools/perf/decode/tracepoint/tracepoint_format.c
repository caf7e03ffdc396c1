// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * libtraceevent was written for formats that come from the kernel: others can
 * make it crash or hang. So a child process parses them first, and writes a byte
 * to a pipe after each one. A format that kills the child is tried again without
 * its print format, and left out if that fails too.
 */
#include "decode/tracepoint/tracepoint_format.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/io.h"
#include "decode/tracepoint/tracepoint_print.h"

#define FORMAT_SIZE_MAX (1 << 20)
#define TRIAL_CPU_MICROSECONDS 250000
#define CRASHES_MAX 8

struct tep_event *tracepoints__parse(struct tracepoints *set, const struct tracing_format *format,
				     enum format_trust trust)
{
	const char *print_format = strstr(format->text, "\nprint fmt:");
	struct tep_event *event = NULL;
	char *fields;

	if (trust == TRUST_NOTHING || format->size > FORMAT_SIZE_MAX || !print_format)
		return NULL;
	if (trust == TRUST_ALL) {
		if (tep_parse_format(set->tep, &event, format->text, format->size, format->system))
			return NULL;
		return event;
	}
	if (asprintf(&fields, "%.*s\nprint fmt: \"\"\n", (int)(print_format - format->text),
		     format->text) < 0)
		return NULL;
	if (tep_parse_format(set->tep, &event, fields, strlen(fields), format->system))
		event = NULL;
	else
		event->flags |= TEP_EVENT_FL_PRINTRAW;
	free(fields);
	return event;
}

static void allow_quiet_crash(void)
{
	static const int fatal[] = { SIGSEGV, SIGBUS, SIGFPE, SIGABRT, SIGILL, SIGPROF };

	for (size_t i = 0; i < ARRAY_SIZE(fatal); i++)
		signal(fatal[i], SIG_DFL);
	prctl(PR_SET_DUMPABLE, 0);
	close(STDOUT_FILENO);
	close(STDERR_FILENO);
}

static void try_in_child(struct tracepoints *set, const enum format_trust *trust, size_t first,
			 int report)
{
	const struct itimerval time_limit = { .it_value.tv_usec = TRIAL_CPU_MICROSECONDS };

	allow_quiet_crash();
	for (size_t i = first; i < set->data->format_count; i++) {
		const struct tep_event *event;

		setitimer(ITIMER_PROF, &time_limit, NULL);
		event = tracepoints__parse(set, &set->data->formats[i], trust[i]);
		if (event && trust[i] == TRUST_ALL)
			tracepoints__print_blank(set, event);
		if (io__write(report, "", 1))
			break;
	}
	_exit(0);
}

/* Returns the first format that the child did not survive. Without a child, all are trusted. */
static size_t try_from(struct tracepoints *set, const enum format_trust *trust, size_t first)
{
	char reports[4096];
	ssize_t count;
	int ends[2];
	pid_t child;

	if (pipe2(ends, O_CLOEXEC))
		return set->data->format_count;
	child = fork();
	if (!child)
		try_in_child(set, trust, first, ends[1]);
	close(ends[1]);
	while ((count = io__read(ends[0], reports, sizeof(reports))) > 0)
		first += count;
	close(ends[0]);
	if (child < 0)
		return set->data->format_count;
	TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
	return first;
}

void tracepoints__try_formats(struct tracepoints *set, enum format_trust *trust)
{
	size_t count = set->data->format_count, at = 0;

	for (int crashes = 0; at < count && crashes < CRASHES_MAX; crashes++) {
		at = try_from(set, trust, at);
		if (at < count && ++trust[at] == TRUST_NOTHING)
			at++;
	}
	while (at < count)
		trust[at++] = TRUST_NOTHING;
}
