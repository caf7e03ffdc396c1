/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Runs a Python script, as "perf script -s" does. A process can run only one. */
#pragma once

#include "python/options.h"

struct script;

/*
 * Runs the script's body and trace_begin(). *@started is set even if they fail. The script
 * reports failures in @error for as long as it lives, after printing any traceback.
 */
int script__start(struct script **started, const struct script_options *options,
		  struct error *error);
/* Whether it takes the rows of tables instead of events. Then it needs every branch. */
bool script__exports(const struct script *script);
/* Sends the whole session to the handlers and, if all went well, calls trace_end(). */
int script__deliver(struct script *script, struct session *session);
/*
 * Frees @script, which may be NULL. Takes the error so far in @err, and returns the final one.
 * If the script called sys.exit(), it returns 0 and sets *@exit_status to the script's status.
 */
int script__stop(struct script *script, int err, int *exit_status);
