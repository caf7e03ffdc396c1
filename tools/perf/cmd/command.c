// SPDX-License-Identifier: GPL-2.0-or-later
#include "cmd/command.h"

#include <string.h>

char command__letter_of(const struct command *command, const struct option_spec *spec)
{
	for_each_option(group, other, command)
		if (other->letter == spec->letter)
			return other == spec ? spec->letter : 0;
	return 0;
}

const struct command_action *command__find_action(const struct command *command, const char *name)
{
	for (const struct command_action *action = command->actions; action && action->name;
	     action++)
		if (!strcasecmp(action->name, name))
			return action;
	return NULL;
}

bool command_action__is_among(const struct command_action *action, const char *only)
{
	if (!only)
		return true;
	while (*only) {
		size_t length = strcspn(only, ", ");

		if (length == strlen(action->name) && !strncmp(only, action->name, length))
			return true;
		only += length;
		only += strspn(only, ", ");
	}
	return false;
}
