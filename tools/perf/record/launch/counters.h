/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The value of --counters: perf's event names, separated by commas. */
#pragma once

#include <stdbool.h>

/* One name in the list. It has no NUL at @length. */
struct counter {
	const char *text;
	int length; /* at least 1 */
	int name_length; /* without a suffix of modifiers, such as ":u" */
};

/* Takes the next one from @list, which may be NULL. False at the end. */
bool counter__next(const char **list, struct counter *counter);
/* Whether it is @name, with or without modifiers. */
bool counter__is(const struct counter *counter, const char *name);
