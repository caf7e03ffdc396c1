/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include <stdbool.h>
#include <stdint.h>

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
/* Says what @option takes, and that optarg is not that; returns STATUS_USAGE. */
int command__bad_value(const struct command *command, const char *option, const char *wanted);
/* Takes optarg as a number from 1 to @most. Returns a status. */
int command__positive(const struct command *command, const char *option, uint32_t most,
		      uint32_t *value);
/* Prints why @code happened; returns STATUS_FAILED, or 128 + N after signal N. */
int command__fail(const struct error *error, int code);
/* What main() returns: @status, unless standard output could not be written. */
int command__finish(int status);
/* Parses a whole decimal number within the bounds: 0 or -EINVAL. */
int command__number(const char *text, unsigned long long least, unsigned long long most,
		    unsigned long long *number);
/* Parses a count, or a time with its unit, such as "1.5ms", into nanoseconds: 0 or -EINVAL. */
int command__count_or_time(const char *text, int64_t *amount, bool *is_time);

extern const struct command run_command;
extern const struct command record_command;
extern const struct command export_command;
extern const struct command script_command;
extern const struct command query_command;
extern const struct command report_command;
extern const struct command crash_command;
extern const struct command mark_command;
extern const struct command profile_command;
