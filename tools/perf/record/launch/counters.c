// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/launch/counters.h"

#include <string.h>

bool counter__next(const char **list, struct counter *counter)
{
	const char *text = *list ? *list + strspn(*list, ", ") : "", *colon;
	bool in_terms = false;
	int length = 0;

	/* Commas between slashes belong to one counter: "cpu/event=0x3c,umask=1/u". */
	for (; text[length] && (in_terms || !strchr(", ", text[length])); length++)
		in_terms ^= text[length] == '/';
	*list = text + length;
	*counter = (struct counter){ text, length, length };
	colon = memrchr(text, ':', length);
	if (colon && colon + 1 + strspn(colon + 1, "ukhpPGHI") == text + length)
		counter->name_length = (int)(colon - text);
	return length;
}

bool counter__is(const struct counter *counter, const char *name)
{
	return strlen(name) == (size_t)counter->name_length &&
	       !memcmp(name, counter->text, counter->name_length);
}
