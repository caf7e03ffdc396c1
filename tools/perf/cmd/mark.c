// SPDX-License-Identifier: GPL-2.0-or-later
#include <fcntl.h>
#include <getopt.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "abi/notes.h"
#include "base/io.h"
#include "cmd/commands.h"
#include "../../../include/perf_db.h"

/* A kernel with CONFIG_PERF_MARKER turns a write to this file into a tracepoint. */
#define KERNEL_MARKER_FILE "/sys/kernel/debug/perf_marker"

static void mark_in_kernel(const char *text)
{
	int fd = open(KERNEL_MARKER_FILE, O_WRONLY | O_CLOEXEC);

	if (fd < 0)
		return;
	io__write(fd, text, strlen(text));
	close(fd);
}

static int mark_main(int argc, char **argv)
{
	static const struct option options[] = { { "help", no_argument, NULL, 'h' }, {} };
	int found = getopt_long(argc, argv, "+:h", options, NULL);
	char text[MARKER_TEXT_MAX + 1];

	if (found == 'h')
		return command__help(&mark_command);
	if (found != -1)
		return command__bad_option(&mark_command, found, argv);
	if (argc - optind != 1)
		return command__misuse(&mark_command, "give the text as one argument");
	/* Cut here already, because a uprobe fetches nothing of a very long string. */
	snprintf(text, sizeof(text), "%s", argv[optind]);
	perf_db_mark(text);
	mark_in_kernel(text);
	return STATUS_DONE;
}

const struct command mark_command = {
	.name = "mark",
	.summary = "put a labelled point on the timeline, from a recorded script",
	.help = "usage: perf-db mark [--] TEXT\n"
		"\n"
		"Puts a marker into the recording that this process is part of, and does nothing\n"
		"if there is none. TEXT is cut at 255 bytes. In C, use perf_db_mark() from\n"
		"perf_db.h.\n"
		"\n"
		"Examples:\n"
		"  perf-db run -- sh -c 'perf-db mark sorting; sort words >/dev/null'\n"
		"  perf-db report markers\n",
	.main = mark_main,
};
