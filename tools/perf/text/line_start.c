// SPDX-License-Identifier: GPL-2.0-or-later
#include "text/line_start.h"

#include <inttypes.h>
#include <string.h>

#include "base/text.h"

#define COMM_WIDTH 16
#define MISC_WIDTH 6

void print_right_aligned(FILE *out, const char *name, int width)
{
	for (int size = (int)strlen(name); size < width; size++)
		fputc(' ', out);
	text__print(out, name);
}

static void print_time(struct text_output *output, uint64_t time)
{
	const struct columns *columns = output->columns;
	uint64_t since;

	if (columns->times != TIMES_ABSOLUTE && !output->time_origin)
		output->time_origin = time;
	since = time - min(time, output->time_origin);
	if (columns->times == TIMES_SINCE_PREVIOUS)
		output->time_origin = time;
	fprintf(output->out, "%5" PRIu64 ".%0*" PRIu64 ": ", since / NSEC_PER_SEC,
		columns->nanoseconds ? 9 : 6,
		since % NSEC_PER_SEC / (columns->nanoseconds ? 1 : 1000));
}

void line_start__print(struct text_output *output, const struct event *event, uint64_t shown,
		       const struct line_start *start)
{
	static const char *const modes[] = { "", "K", "U", "KUH", "G", "KGg", "UG", "KUHGg" };
	const char *mode = modes[start->cpumode & PERF_RECORD_MISC_CPUMODE_MASK];
	uint64_t ids = shown & (SHOW_PID | SHOW_TID);
	FILE *out = output->out;

	if (shown & SHOW_COMM) {
		print_right_aligned(
			out, start->comm,
			columns__show_chain(output->columns, event, shown) ? 0 : COMM_WIDTH);
		fputc(' ', out);
	}
	if (ids == (SHOW_PID | SHOW_TID))
		fprintf(out, "%5d/%-5d ", start->pid, start->tid);
	else if (ids)
		fprintf(out, "%5d ", ids == SHOW_PID ? start->pid : start->tid);
	if (shown & SHOW_CPU)
		fprintf(out, "[%03d] ", start->cpu);
	if (shown & SHOW_MISC)
		fprintf(out, "%s%-*s", mode, MISC_WIDTH - (int)strlen(mode), start->misc_letters);
	if (shown & SHOW_TIME)
		print_time(output, start->time);
}
