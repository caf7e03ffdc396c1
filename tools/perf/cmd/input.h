/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The options and steps that every subcommand which reads a recording shares. */
#pragma once

#include "cmd/commands.h"
#include "session/session.h"

#define MAX_JOBS 256

struct input {
	const char *path; /* NULL for the default: perf.data, or else a pipe on standard input */
	struct session_options options;
	struct recording *recording; /* NULL until input__open() */
	struct session *session; /* NULL until input__start() */
	struct error error;
};

/* These groups fill a struct input. */
extern const struct option_spec input_options[]; /* -i, -j, --itrace */
extern const struct option_spec binaries_options[]; /* where to look for binaries */
/* Fills a struct itrace_options. */
int input__take_itrace(const struct option_value *value);

void input__init(struct input *input);
/* Catches interrupts, and opens the recording. */
int input__open(struct input *input);
/* Makes the session. @default_itrace applies unless the user chose. */
int input__start(struct input *input, const char *default_itrace);
/* Frees everything, says what went wrong, and returns the exit status for @err. */
int input__finish(struct input *input, int err);
