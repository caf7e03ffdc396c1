/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The subcommands, and how each of them ends. */
#pragma once

#include "base/error.h"
#include "cmd/options.h"

/* Prints why @err happened. Returns STATUS_FAILED, or 128 + N after signal N. */
int command__fail(const struct error *error, int err);
/* What main() returns: @status, unless standard output could not be written. */
int command__finish(int status);

extern const struct command run_command;
extern const struct command record_command;
extern const struct command export_command;
extern const struct command script_command;
extern const struct command query_command;
extern const struct command report_command;
extern const struct command view_command;
extern const struct command crash_command;
extern const struct command mark_command;
extern const struct command profile_command;
