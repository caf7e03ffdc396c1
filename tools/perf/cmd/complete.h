/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Shell completion; packaging/completion.bash calls it as "perf-db --complete WORD...". */
#pragma once

#include "cmd/command.h"

/*
 * Prints what the last of @words could be, one candidate on each line; the shell keeps those that
 * match. The lines "<programs>" and "<scripts>" ask the shell to list those. No line means files.
 */
void complete__print(const struct command *const *commands, int count, char **words);
