/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "base/error.h"

enum exit_status { STATUS_DONE, STATUS_FAILED, STATUS_USAGE, STATUS_INCOMPLETE };

struct command {
	const char *name;
	const char *summary;
	const char *help; /* usage, options and examples */
	/* argv[0] is the command's name. Returns the exit status. */
	int (*main)(int argc, char **argv);
};

int command__help(const struct command *command);
/* Prints the message and where to find help; returns STATUS_USAGE. */
int command__misuse(const struct command *command, const char *format, ...) PRINTF_LIKE(2, 3);
/* For the '?' and ':' of getopt_long(), whose option string starts with ":" or "+:". */
int command__bad_option(const struct command *command, int found, char **argv);
/* Prints why @code happened; returns STATUS_FAILED, or 128 + N after signal N. */
int command__fail(const struct error *error, int code);
/* What main() returns: @status, unless standard output could not be written. */
int command__finish(int status);
/* Parses a whole decimal number within the bounds: 0 or -EINVAL. */
int command__number(const char *text, unsigned long long least, unsigned long long most,
		    unsigned long long *number);

extern const struct command run_command;
extern const struct command record_command;
extern const struct command export_command;
extern const struct command script_command;
extern const struct command query_command;
extern const struct command report_command;
extern const struct command crash_command;
extern const struct command mark_command;
extern const struct command profile_command;
