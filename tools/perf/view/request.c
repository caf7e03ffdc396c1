// SPDX-License-Identifier: GPL-2.0-or-later
#include "view/request.h"

#include <string.h>

static int request__append(struct request *request, const char *text)
{
	size_t size = strlen(text) + 1;

	if (vector__reserve(request, request->count + size))
		return -ENOMEM;
	memcpy(request->items + request->count, text, size);
	request->count += size;
	return 0;
}

int request__add(struct request *request, const char *key, const char *value)
{
	return request__append(request, key) ?: request__append(request, value);
}

const char *request__next(const struct request *request, const char *key, const char *after)
{
	size_t at = after ? after + strlen(after) + 1 - request->items : 0;

	while (at < request->count) {
		const char *name = request->items + at, *value = name + strlen(name) + 1;

		if (!strcmp(name, key))
			return value;
		at = value + strlen(value) + 1 - request->items;
	}
	return NULL;
}

bool request__flag(const struct request *request, const char *key)
{
	const char *value = request__text(request, key);

	return value && strcmp(value, "0") != 0;
}

int request__number(const struct request *request, const char *key, double least, double most,
		    double *number, struct error *error)
{
	const char *text = request__text(request, key);
	char *end;

	if (!text)
		return 0;
	*number = strtod(text, &end);
	if (end != text && !*end && *number >= least && *number <= most)
		return 0;
	return error__set(error, BAD_REQUEST, "%s takes a number from %.0f to %.0f, not '%s'", key,
			  least, most, text);
}

int request__integer(const struct request *request, const char *key, int64_t least, int64_t most,
		     int64_t *integer, struct error *error)
{
	const char *text = request__text(request, key);
	char *end;

	if (!text)
		return 0;
	errno = 0;
	*integer = strtoll(text, &end, 10);
	if (end != text && !*end && !errno && *integer >= least && *integer <= most)
		return 0;
	return error__set(error, BAD_REQUEST, "%s takes a whole number from %lld to %lld, not '%s'",
			  key, (long long)least, (long long)most, text);
}
