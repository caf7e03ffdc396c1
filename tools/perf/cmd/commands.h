/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The subcommands, and how each of them ends. */
#pragma once

#include "base/error.h"
#include "cmd/options.h"

/* Prints why @err happened. Returns STATUS_FAILED, or 128 + N after signal N. */
int command__fail(const struct error *error, int err);
/* What main() returns: @status, unless standard output could not be written. */
int command__finish(int status);

/* In legacy_options.c. */
int command__help(const struct command *command);
int command__positive(const struct command *command, const char *option, uint32_t most,
		      uint32_t *value);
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
