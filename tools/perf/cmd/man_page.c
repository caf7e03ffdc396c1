// SPDX-License-Identifier: GPL-2.0-or-later
#include "cmd/man_page.h"

#include <ctype.h>
#include <string.h>

#include "base/install.h"
#include "cmd/help.h"

/* Prints one line of text, so that roff takes nothing in it for markup. */
static void print_escaped(const char *text, size_t length)
{
	fputs("\\&", stdout);
	for (size_t i = 0; i < length; i++) {
		if (text[i] == '\\')
			fputs("\\e", stdout);
		else if (text[i] == '-')
			fputs("\\-", stdout);
		else if (text[i] == '\'')
			fputs("\\(aq", stdout);
		else
			putchar(text[i]);
	}
	putchar('\n');
}

/* Keeps the line breaks of @text. Each line follows the name of @command, unless that is NULL. */
static void print_lines(const struct command *command, const char *text)
{
	while (*text) {
		size_t length = strcspn(text, "\n");

		if (command)
			printf(".B perf\\-db %s\n", command->name);
		print_escaped(text, length);
		puts(".br");
		text += length + (text[length] == '\n');
	}
}

static void print_upper_case(const char *text)
{
	for (; *text; text++)
		putchar(toupper((unsigned char)*text));
}

/* @name is the subcommand's, or empty. */
static void print_title(const char *name, const char *summary)
{
	const char *dash = *name ? "-" : "";

	printf(".TH PERF-DB%s", dash);
	print_upper_case(name);
	puts(" 1 \"\" \"perf-db " PERF_DB_VERSION "\" \"perf-db manual\"\n.nh\n.ad l");
	printf(".SH NAME\nperf-db%s%s \\- ", dash, name);
	print_escaped(summary, strlen(summary));
}

static void print_entry(const char *term, const char *text)
{
	fputs(".TP\n.B ", stdout);
	print_escaped(term, strlen(term));
	print_lines(NULL, text);
}

static void print_group(const struct command *command, const struct option_group *group)
{
	if (group->heading) {
		puts(".PP");
		print_lines(NULL, group->heading);
	}
	for (const struct option_spec *spec = group->options; spec->name; spec++) {
		struct help_text term = help__option_term(command, spec);

		if (spec->help) {
			print_entry(term.text, help__option_text(group, spec).text);
		} else {
			fputs(".RS\n.B ", stdout);
			print_escaped(term.text, strlen(term.text));
			puts(".RE");
		}
	}
}

void man_page__print(const struct command *command)
{
	print_title(command->name, command->summary);
	puts(".SH SYNOPSIS");
	print_lines(command, command->usage);
	puts(".SH DESCRIPTION");
	print_lines(NULL, command->description);
	if (command->actions) {
		fputs(".SH ", stdout);
		print_upper_case(command->actions_heading);
		putchar('\n');
		for (const struct command_action *action = command->actions; action->name; action++)
			print_entry(help__action_term(action).text, action->help);
	}
	if (command->groups) {
		puts(".SH OPTIONS");
		for (const struct option_group *group = command->groups; group->options; group++)
			print_group(command, group);
	}
	puts(".SH EXAMPLES\n.nf");
	print_lines(NULL, command->examples);
	puts(".fi\n.SH SEE ALSO\n.BR perf-db (1)");
}

void man_page__print_overview(const struct command *const *commands)
{
	print_title("", "record every branch that a program takes, and query them in SQL");
	puts(".SH SYNOPSIS\n.B perf\\-db\nCOMMAND [ARG...]\n.SH DESCRIPTION");
	print_lines(NULL, OVERVIEW_SUMMARY);
	for (size_t i = 0; commands[i]; i++)
		print_entry(commands[i]->name, commands[i]->summary);
	puts(".PP");
	print_lines(NULL, OVERVIEW_ADVICE);
	puts(".SH SEE ALSO");
	for (size_t i = 0; commands[i]; i++)
		printf(".BR perf-db-%s (1),\n", commands[i]->name);
	puts(".BR perf (1),\n.BR sqlite3 (1)");
}
