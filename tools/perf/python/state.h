/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The state that the files of this folder share, and their rules for references.
 *
 * A function that returns an object returns a new reference, or NULL with an
 * exception set. A function that takes an object to store or pass on takes over
 * the reference. It treats NULL as a failure and passes that up, so a nested
 * expression that builds an object needs only one check.
 */
#pragma once

#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <limits.h>

#include "python/options.h"

struct script {
	char path[PATH_MAX]; /* where the script was found */
	struct script_options options;
	struct error *error;
	PyObject *globals; /* borrowed from __main__; NULL until Python has started */
	PyObject *context; /* perf_script_context: a capsule around this structure */
	bool exports; /* perf_db_export_mode; valid once trace_begin() has returned */
	bool delivering; /* the session has started, so its options are fixed */
	pid_t pid; /* of the process that reads the recording; the script may fork others */
	bool has_forked; /* false spares each call of a handler a getpid() */
	bool exited; /* by sys.exit() or a broken pipe */
	int exit_status; /* valid if @exited */
	const struct sample *sample; /* NULL except during the handler of a sample */
};
