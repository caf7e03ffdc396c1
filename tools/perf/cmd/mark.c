// SPDX-License-Identifier: GPL-2.0-or-later
#include <fcntl.h>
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
	char text[MARKER_TEXT_MAX + 1];
	struct operands operands;
	int status = options__parse(&mark_command, NULL, argc, argv, &operands);

	if (status)
		return status;
	if (operands.count != 1)
		return command__misuse(&mark_command, "give the text as one argument");
	/* Cut the text here: a uprobe fails to fetch a string that is too long. */
	snprintf(text, sizeof(text), "%s", operands.words[0]);
	perf_db_mark(text);
	mark_in_kernel(text);
	return STATUS_DONE;
}

const struct command mark_command = {
	.name = "mark",
	.summary = "put a labelled point on the timeline, from a recorded script",
	.usage = "[--] TEXT",
	.description =
		"Puts a marker into the recording that this process is part of, and does nothing "
		"if there is none. TEXT is cut at 255 bytes. In C, use perf_db_mark() from perf_db.h.",
	.examples = "perf-db run -- sh -c 'perf-db mark sorting; sort words >/dev/null'\n"
		    "perf-db report markers",
	.options_come_first = true,
	.main = mark_main,
};
