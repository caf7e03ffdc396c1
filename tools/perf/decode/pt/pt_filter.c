// SPDX-License-Identifier: GPL-2.0-or-later
#include "decode/pt/pt_filter.h"

#include <string.h>

#define SEPARATORS " ,\t\n"

int pt_filters__parse(struct pt_filters *filters, const char *text, size_t size)
{
	char *rest, *action, *range;

	filters->text = rest = strndup(text, size);
	if (!rest)
		return -ENOMEM;
	while ((action = strtok_r(rest, SEPARATORS, &rest)) &&
	       (range = strtok_r(rest, SEPARATORS, &rest))) {
		struct pt_filter filter = { .start = strtoull(range, &range, 0),
					    .stops = strstr(action, "stop") };

		if (*range != '/')
			continue;
		filter.size = strtoull(range + 1, &range, 0);
		filter.path = *range == '@' ? range + 1 : NULL;
		if (vector__push(&filters->all, filter))
			return -ENOMEM;
	}
	return 0;
}

void pt_filters__free(struct pt_filters *filters)
{
	vector__free(&filters->all);
	free(filters->text);
}

static bool contains(const struct pt_filter *filter, const struct thread *thread, uint64_t ip)
{
	struct mapping mapping;

	if (!filter->path)
		return ip - filter->start < filter->size;
	return thread__find_mapping(thread, ADDRESS_USER, ip, &mapping) &&
	       !strcmp(mapping.path, filter->path) &&
	       ip - mapping.start + mapping.offset - filter->start < filter->size;
}

bool pt_filters__exclude(const struct pt_filters *filters, const struct thread *thread, uint64_t ip)
{
	bool limited = false, inside = false;

	vector__for_each(filter, &filters->all) {
		bool hit = contains(filter, thread, ip);

		if (hit && filter->stops)
			return true;
		limited |= !filter->stops;
		inside |= hit;
	}
	return limited && !inside;
}
