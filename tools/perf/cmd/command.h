/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A command declares itself once, in a struct command. The parser (options.c), --help (help.c),
 * the man page (man_page.c) and completion (complete.c) all read that declaration.
 *
 *   request   the command's own struct, which the parser fills in
 *   group     a table of options that fill one part of the request; commands share groups
 *   action    a word that selects what the command does, as "top" does in "report top"
 *   operand   any other argument that is not an option
 *
 * cmd/query.c is a small example.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum exit_status {
	STATUS_HELPED = -1, /* --help was printed; command__finish() makes this STATUS_DONE */
	STATUS_DONE,
	STATUS_FAILED,
	STATUS_USAGE,
	STATUS_INCOMPLETE,
	STATUS_GREW, /* "report diff --fail-above" */
};

/* What the shell offers for a value or an operand that has no fixed choices. */
enum completion { COMPLETE_FILES, COMPLETE_PROGRAMS, COMPLETE_SCRIPTS };

/* One use of an option on the command line. */
struct option_value {
	const struct command *command;
	const struct option_spec *spec;
	char *text; /* NULL if the option came without a value */
	void *field; /* in the request */
};

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): tables rely on the order. */
struct option_spec {
	const char *name; /* "--output", or "-g" if there is only a letter */
	char letter; /* or 0. If two options of a command have the same letter, the first gets it */
	const char *value; /* as --help calls it, such as "FILE"; NULL for a flag */
	const char *help; /* is wrapped to fit; if NULL, only the name is listed */

	/* Stores a value, and returns an exit status. The TAKE_ macros set these two. */
	int (*take)(const struct option_value *value);
	size_t offset; /* of the field, in the group's part of the request */

	const char *alias; /* a second long name, or NULL */
	const char *only; /* the actions that take it, as in "top, diff"; NULL for all */
	/* It came after a release: an abbreviation that fits an older option too means that one. */
	bool is_later;
	bool value_is_optional; /* it must then be joined with "=" */
	const char *const *choices; /* ends with NULL; completion offers them */
	enum completion completion; /* used if there are no choices */
	uint64_t least, most; /* the range of a number */
	int tag; /* for a take function that serves several options */
};

struct option_group {
	const struct option_spec *options; /* ends with {} */
	size_t offset; /* of the group's part, in the request */
	const char *only; /* the default for its options' "only" */
	bool is_later; /* true for all its options */
	const char *heading; /* a sentence that --help prints before them, or NULL */
};

struct command_action {
	const char *name;
	const char *operand; /* as in "FUNCTION" or "A [B]"; NULL if it takes none */
	const char *help;
	const void *data; /* for the command's own use */
};

struct command {
	const char *name;
	const char *summary;
	const char *usage; /* what follows "perf-db NAME"; a line for each form */
	const char *description; /* is wrapped to fit */
	const char *examples; /* a line for each */

	const struct option_group *groups; /* ends with {}; may be NULL. --help is implied */
	const struct command_action *actions; /* ends with {}; may be NULL */
	const char *actions_heading; /* as in "Reports" */
	const char *default_action; /* NULL if one must be named */
	bool options_come_first; /* the first operand ends them, as a traced command's name does */
	bool operands_may_be_sql; /* then "-- a comment" is an operand, and not an option */
	enum completion operand_completion;

	/* argv[0] is the command's name. Returns the exit status. */
	int (*main)(int argc, char **argv);
};

#define for_each_option(group, spec, command)                                               \
	for (const struct option_group *group = (command)->groups; group && group->options; \
	     group++)                                                                       \
		for (const struct option_spec *spec = group->options; spec->name; spec++)

/* The letter by which @command knows @spec, or 0. */
char command__letter_of(const struct command *command, const struct option_spec *spec);
const struct command_action *command__find_action(const struct command *command, const char *name);
/* @only is a list such as "top, diff", or NULL for all actions. */
bool command_action__is_among(const struct command_action *action, const char *only);
