// SPDX-License-Identifier: GPL-2.0-or-later
#include "export/function_name.h"

#include <string.h>

#include "base/text.h"

/* A C++ name matches with or without its parameters. */
static bool has_name(const char *name, const char *wanted, size_t size)
{
	return !strncmp(name, wanted, size) && (!name[size] || name[size] == '(');
}

bool function_name__matches(const char *name, const char *wanted, const char **place)
{
	const char *at = strrchr(wanted, '@');

	/* A name may have an '@' of its own, as "f@plt" does. */
	*place = NULL;
	if (has_name(name, wanted, strlen(wanted)))
		return true;
	if (!at)
		return false;
	*place = at + 1;
	return has_name(name, wanted, at - wanted);
}

bool function_name__is_dso(const char *place, const char *short_name)
{
	const char *rest = text__after(short_name, place);

	return rest && (!*rest || text__after(rest, ".so"));
}

bool function_name__is_file(const char *place, const char *file)
{
	const char *tail;

	if (!file || strlen(file) < strlen(place))
		return false;
	tail = file + strlen(file) - strlen(place);
	return !strcmp(tail, place) && (tail == file || tail[-1] == '/');
}
