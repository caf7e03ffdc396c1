// SPDX-License-Identifier: GPL-2.0-or-later
#include "cmd/complete.h"

#include <stdio.h>
#include <string.h>

/* The option that @word names, if its value is the next word. */
static const struct option_spec *awaits_value(const struct command *command, const char *word)
{
	for_each_option(group, spec, command) {
		char letter[] = { '-', command__letter_of(command, spec), '\0' };

		if (!strcmp(word, spec->name) || (spec->alias && !strcmp(word, spec->alias)) ||
		    (letter[1] && !strcmp(word, letter)))
			return spec->value && !spec->value_is_optional ? spec : NULL;
	}
	return NULL;
}

static void print_kind(enum completion kind)
{
	if (kind == COMPLETE_PROGRAMS)
		puts("<programs>");
	else if (kind == COMPLETE_SCRIPTS)
		puts("<scripts>");
}

static void print_values(const struct option_spec *spec)
{
	for (const char *const *choice = spec->choices; choice && *choice; choice++)
		puts(*choice);
	print_kind(spec->completion);
}

static void print_options(const struct command *command)
{
	for_each_option(group, spec, command) {
		if (command__letter_of(command, spec) && spec->name[1] == '-')
			printf("-%c\n", spec->letter);
		puts(spec->name);
	}
	puts("--help");
}

static void complete_arguments(const struct command *command, int count, char **words)
{
	const struct option_spec *pending = NULL;
	bool options_ended = false, has_operand = false;

	for (int i = 0; i < count - 1; i++) {
		if (pending) {
			/* Bash splits "--name=value" into three words. */
			if (strcmp(words[i], "=") != 0)
				pending = NULL;
		} else if (options_ended || words[i][0] != '-') {
			has_operand = true;
			options_ended |= command->options_come_first;
		} else if (!strcmp(words[i], "--")) {
			options_ended = true;
		} else {
			pending = awaits_value(command, words[i]);
		}
	}
	if (pending) {
		print_values(pending);
	} else if (!options_ended && words[count - 1][0] == '-') {
		print_options(command);
	} else if (!has_operand) {
		for (const struct command_action *action = command->actions; action && action->name;
		     action++)
			puts(action->name);
		print_kind(command->operand_completion);
	}
}

void complete__print(const struct command *const *commands, int count, char **words)
{
	for (; *commands; commands++) {
		if (count <= 1 || !strcmp(words[0], "help"))
			puts((*commands)->name);
		else if (!strcmp(words[0], (*commands)->name))
			complete_arguments(*commands, count - 1, words + 1);
	}
}
