/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The text of --help, and the pieces of it that the man pages share. */
#pragma once

#include <stdio.h>

#include "cmd/command.h"

#define OVERVIEW_SUMMARY \
	"Record every branch that a program takes, and ask questions about it in SQL."
#define OVERVIEW_ADVICE \
	"Start with 'perf-db run -- PROGRAM'. 'perf-db COMMAND --help' has examples."

struct help_text {
	char text[1024];
};

/* As in "-o, --output FILE". */
struct help_text help__option_term(const struct command *command, const struct option_spec *spec);
/* Its help, with the actions that take it. */
struct help_text help__option_text(const struct option_group *group,
				   const struct option_spec *spec);
/* As in "tree [FUNCTION]". */
struct help_text help__action_term(const struct command_action *action);

void help__print(const struct command *command);
/* @commands ends with NULL. */
void help__print_overview(FILE *out, const struct command *const *commands);
