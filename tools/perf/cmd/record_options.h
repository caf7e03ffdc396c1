/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The options that "record" and "run" share. */
#pragma once

#include <getopt.h>

#include "cmd/commands.h"
#include "record/record.h"

/* A command's own long options may take values from 0x100 up to here. */
#define RECORD_FIRST_OPTION 0x200

/* clang-format off */
#define RECORD_HELP \
	"  -e, --event EVENT     intel_pt//u (the default), intel_bts//u or any of perf's\n" \
	"      --engine WHICH    auto, hardware or software (auto)\n" \
	"      --last N          keep only the newest N branches of each thread, and\n" \
	"                        write them on exit, on a crash and on SIGUSR2\n" \
	"      --core FILE       after a crash, leave a core that holds the trace\n" \
	"      --counters LIST   kernel events to read at each marker\n" \
	"      --markers-in FILE also look for markers in this program or library\n" \
	"  -N, --no-buildid-cache  don't keep copies of the binaries\n" \
	"  -q, --quiet           don't say which engine records\n" \
	"These go to 'perf record', and need the kernel's PMUs (see perf-record(1)):\n" \
	"  -F -c -g --call-graph -p -t -u -a -C -G -m -b -j -d -W -T -P -R -D -k -i -z\n" \
	"  --transaction --switch-events --per-thread --filter --kcore and others\n"
/* clang-format on */

/* What a command takes beside the shared options. Where a letter clashes, the command's wins. */
struct own_options {
	const char *short_options; /* as for getopt(), with no leading "+" or ":" */
	const struct option *long_options; /* ends with zeros */
	/* Gets what getopt_long() returned, and optarg. Returns a status. */
	int (*take)(void *context, int found, const char *value);
	void *context;
};

/* What record_options__parse() returns after it has printed the help. */
#define STATUS_HELPED (-1)

/*
 * Parses the options and the command after them, but not -o: the output is
 * "perf.data" until the caller sets it. Returns a status, or STATUS_HELPED.
 * Free the options in any case; in between, pass them to record__run().
 */
int record_options__parse(struct record_options *options, const struct command *command,
			  const struct own_options *own, int argc, char **argv);
void record_options__free(struct record_options *options);
