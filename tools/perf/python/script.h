/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Runs a Python script's handlers, as "perf script -s" does. A process can run one. */
#pragma once

#include "session/session.h"

struct script;

struct script_options {
	const char *name; /* a path, or the name of one of our scripts or of perf's */
	int argc; /* its arguments */
	char *const *argv;
	const struct recording_info *input;
	struct session_options *session; /* the script changes these as it starts */
	/* An export's progress goes to this sink, which is told to make way before other output. */
	struct session_sink *progress;
	void (*hide_progress)(struct session_sink *progress);
};

/*
 * Runs the script's body and trace_begin(). *@started is set even if they fail. The script
 * reports failures in @error for as long as it lives, after printing any traceback.
 */
int script__start(struct script **started, const struct script_options *options,
		  struct error *error);
/* It takes rows of tables, and so wants every branch. */
bool script__exports(const struct script *script);
/* Delivers the session and, if all went well, calls trace_end(). */
int script__run(struct script *script, struct session *session);
/*
 * Takes NULL too. @code is the result so far, and the final one is returned. If the script
 * called sys.exit(), that is 0, and *@exit_status gets the script's.
 */
int script__stop(struct script *script, int code, int *exit_status);
