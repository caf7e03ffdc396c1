// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/hardware/perf_command.h"

#include <inttypes.h>
#include <stdio.h>

#include "record/launch/program.h"

void perf_command__add(struct perf_command *perf, const char *word)
{
	if (!perf->err)
		perf->err = vector__push(&perf->argv, word);
}

void perf_command__add_pair(struct perf_command *perf, const char *first, const char *second)
{
	perf_command__add(perf, first);
	perf_command__add(perf, second);
}

int perf_command__begin(struct perf_command *perf, const struct record_options *options,
			const struct trace_event *event, const struct ring_sizes *sizes,
			const char *output, struct error *error)
{
	struct error ignored = { 0 };

	*perf = (struct perf_command){ 0 };
	if (program__find(perf->path, "perf", &ignored))
		return error__set(error, -ENOENT,
				  "perf is not installed (on Debian, the package linux-perf)");
	perf_command__add_pair(perf, "perf", "record");
	perf_command__add_pair(perf, "-o", output);
	if (rings__are_per_thread(options, event))
		perf_command__add(perf, "--per-thread");
	if (options->last)
		perf_command__add(perf, "--snapshot=e");
	/* A later -m from the user replaces the size that it gives. */
	if (sizes->aux) {
		snprintf(perf->ring_sizes, sizeof(perf->ring_sizes), "%" PRIu64 ",%" PRIu64,
			 sizes->data, sizes->aux);
		perf_command__add_pair(perf, "-m", perf->ring_sizes);
	}
	return 0;
}
