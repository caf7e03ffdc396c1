// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/build_id.h"

#include <stdio.h>
#include <stdlib.h>

char *build_id__format(const struct build_id *id, char text[BUILD_ID_TEXT_SIZE])
{
	text[0] = '\0';
	for (size_t i = 0; i < id->size; i++)
		snprintf(text + 2 * i, 3, "%02x", id->bytes[i]);
	return text;
}

bool build_id__equal(const struct build_id *a, const struct build_id *b)
{
	for (size_t i = 0; i < BUILD_ID_MAX; i++)
		if ((i < a->size ? a->bytes[i] : 0) != (i < b->size ? b->bytes[i] : 0))
			return false;
	return true;
}

void build_id__cache_root(char *path, size_t size)
{
	const char *chosen = getenv("PERF_BUILDID_DIR"), *home = getenv("HOME");

	if (chosen && *chosen)
		snprintf(path, size, "%s", chosen);
	else
		snprintf(path, size, "%s/.debug", home && *home ? home : ".");
}
