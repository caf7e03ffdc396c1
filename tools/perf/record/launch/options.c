// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/launch/options.h"

#include <string.h>

#include "base/text.h"

bool perf_flags__have(const struct record_options *options, const char *name)
{
	vector__for_each(word, &options->perf_flags) {
		const char *rest = text__after(*word, name);

		if (rest && (!*rest || *rest == '='))
			return true;
	}
	return false;
}

const char *perf_flags__value(const struct record_options *options, const char *name)
{
	const struct words *words = &options->perf_flags;

	for (size_t i = words->count; i >= 2; i--)
		if (!strcmp(words->items[i - 2], name))
			return words->items[i - 1];
	return NULL;
}
