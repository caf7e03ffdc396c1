/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The options of "report" and "query" that choose a part of the trace, and the frames to show. */
#pragma once

#include <stdio.h>

#include "cmd/options.h"
#include "report/scope/options.h"

/* These groups fill a struct scope. */
extern const struct option_spec part_options[];
extern const struct option_spec frame_options[];

/*
 * A report's SQL means what it should only under the report's scope. So "report --sql" starts
 * with a comment for each such option, as in "-- with --tid=7", and "query" obeys those.
 */
void scope_options__print_comments(FILE *out, const struct scope *scope);
/* Cuts the comments out of *@sql, which must outlive @scope. Returns an exit status. */
int scope_options__take_comments(struct scope *scope, const struct command *command, char **sql);
