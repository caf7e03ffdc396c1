/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Loading libpython doubles the time that a program takes to start, so perf-db does not link it.
 * A second executable, perf-db-python, does, and is this one subcommand. They differ in which
 * script_request__run() they have: script_handoff.c starts the other, script_python.c does the work.
 */
#pragma once

#include "cmd/input.h"
#include "python/script.h"
#include "text/printer.h"

struct script_request {
	char **argv; /* the subcommand's */
	struct input input;
	struct text_options text;
	bool shows_header, shows_only_header, lists_scripts, force;
	const char *skeleton_language; /* of -g, or NULL */
	struct script_options script;
};

/* Runs the Python script, lists the scripts, or writes a new one. Returns the exit status. */
int script_request__run(struct script_request *request);
