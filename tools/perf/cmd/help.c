// SPDX-License-Identifier: GPL-2.0-or-later
#include "cmd/help.h"

#include <stdarg.h>
#include <string.h>

#include "base/macros.h"

#define WIDTH 80
#define TEXT_COLUMN 26
/* A longer list of actions would hide what the option does. */
#define MAX_ACTIONS_LENGTH 32

static PRINTF_LIKE(2, 3) void append(struct help_text *to, const char *format, ...)
{
	size_t used = strlen(to->text);
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(to->text + used, sizeof(to->text) - used, format, arguments);
	va_end(arguments);
}

struct help_text help__option_term(const struct command *command, const struct option_spec *spec)
{
	struct help_text term = {};

	if (command__letter_of(command, spec) && spec->name[1] == '-')
		append(&term, "-%c, ", spec->letter);
	append(&term, "%s", spec->name);
	if (spec->alias)
		append(&term, ", %s", spec->alias);
	if (spec->value)
		append(&term, "%c%s", spec->value_is_optional ? '=' : ' ', spec->value);
	return term;
}

struct help_text help__option_text(const struct option_group *group, const struct option_spec *spec)
{
	const char *only = spec->only ?: group->only;
	struct help_text text = {};

	if (only && strlen(only) <= MAX_ACTIONS_LENGTH)
		append(&text, "%s: ", only);
	append(&text, "%s", spec->help);
	return text;
}

struct help_text help__action_term(const struct command_action *action)
{
	struct help_text term = {};

	append(&term, "%s", action->name);
	if (action->operand)
		append(&term, " %s", action->operand);
	return term;
}

/* Prints @text, with the cursor at column @indent, and breaks its lines between words. */
static void print_wrapped(const char *text, int indent)
{
	for (;;) {
		int length = strcspn(text, "\n");

		if (length > WIDTH - indent) {
			const char *space = memrchr(text, ' ', WIDTH - indent + 1);

			length = space ? space - text : (int)strcspn(text, " \n");
		}
		printf("%.*s\n", length, text);
		if (!text[length])
			return;
		text += length + 1;
		printf("%*s", indent, "");
	}
}

static void print_entry(int indent, const char *term, const char *text)
{
	int column = printf("%*s%s", indent, "", term);

	if (column >= TEXT_COLUMN) {
		putchar('\n');
		column = 0;
	}
	printf("%*s", TEXT_COLUMN - column, "");
	print_wrapped(text, TEXT_COLUMN);
}

static void print_group(const struct command *command, const struct option_group *group)
{
	struct help_text bare_names = {};

	if (group->heading) {
		putchar('\n');
		print_wrapped(group->heading, 0);
	}
	for (const struct option_spec *spec = group->options; spec->name; spec++) {
		struct help_text term = help__option_term(command, spec);
		bool starts_with_letter = term.text[1] != '-';

		if (spec->help)
			print_entry(starts_with_letter ? 2 : 6, term.text,
				    help__option_text(group, spec).text);
		else if (starts_with_letter && spec->name[1] == '-')
			append(&bare_names, " -%c|%s", spec->letter, spec->name);
		else
			append(&bare_names, " %s", spec->name);
	}
	if (bare_names.text[0]) {
		fputs("  ", stdout);
		print_wrapped(bare_names.text + 1, 2);
	}
}

static void print_usage(const struct command *command)
{
	const char *lead = "usage:";

	for (const char *line = command->usage; *line; lead = "") {
		int length = strcspn(line, "\n");

		printf("%6s perf-db %s %.*s\n", lead, command->name, length, line);
		line += length + (line[length] == '\n');
	}
}

void help__print(const struct command *command)
{
	print_usage(command);
	putchar('\n');
	print_wrapped(command->description, 0);
	if (command->actions) {
		printf("\n%s:\n", command->actions_heading);
		for (const struct command_action *action = command->actions; action->name; action++)
			print_entry(2, help__action_term(action).text, action->help);
	}
	if (command->groups) {
		puts("\nOptions:");
		for (const struct option_group *group = command->groups; group->options; group++)
			print_group(command, group);
	}
	fputs("\nExamples:\n  ", stdout);
	print_wrapped(command->examples, 2);
}

void help__print_overview(FILE *out, const struct command *const *commands)
{
	fputs("usage: perf-db COMMAND [ARG...]\n\n" OVERVIEW_SUMMARY "\n\n", out);
	for (; *commands; commands++)
		fprintf(out, "  %-9s%s\n", (*commands)->name, (*commands)->summary);
	fputs("\n" OVERVIEW_ADVICE "\n", out);
}
