/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The options that "record" and "run" share. */
#pragma once

#include "cmd/commands.h"
#include "record/record.h"

/* These groups fill a struct record_options. */
extern const struct option_spec recorder_options[];
extern const struct option_spec perf_record_options[];
#define PERF_RECORD_HEADING \
	"These go to 'perf record', and need the kernel's PMUs (see perf-record(1)):"

/* Sets the defaults. @argv is the subcommand's. */
void record_options__init(struct record_options *options, char **argv);
/* After parsing: takes the operands as the command to record. Returns an exit status. */
int record_options__set_command(struct record_options *options, const struct command *command,
				const struct operands *operands);
void record_options__free(struct record_options *options);
