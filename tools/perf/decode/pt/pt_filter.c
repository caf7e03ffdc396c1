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

static bool any_names(const struct pt_filters *filters, const char *path)
{
	vector__for_each(filter, &filters->all)
		if (filter->path && !filter->stops && !strcmp(filter->path, path))
			return true;
	return false;
}

/*
 * A filter has the path as the user typed it, such as ./p or /bin/ls, and a mapping has the
 * real one. Code that is traced is in some filter's file, so if no filter has its path, any may
 * be meant. That says nothing of a filter that stops tracing, for which the file's name must do.
 */
static bool is_about(const struct pt_filters *filters, const struct pt_filter *filter,
		     const char *path)
{
	if (filter->stops)
		return !strcmp(basename(filter->path), basename(path));
	return !strcmp(filter->path, path) || !any_names(filters, path);
}

static bool contains(const struct pt_filters *filters, const struct pt_filter *filter,
		     const struct thread *thread, uint64_t ip)
{
	struct mapping mapping;

	if (!filter->path)
		return ip - filter->start < filter->size;
	return thread__find_mapping(thread, ADDRESS_USER, ip, &mapping) &&
	       ip - mapping.start + mapping.offset - filter->start < filter->size &&
	       is_about(filters, filter, mapping.path);
}

bool pt_filters__exclude(const struct pt_filters *filters, const struct thread *thread, uint64_t ip)
{
	bool limited = false, inside = false;

	vector__for_each(filter, &filters->all) {
		bool hit = contains(filters, filter, thread, ip);

		if (hit && filter->stops)
			return true;
		limited |= !filter->stops;
		inside |= hit;
	}
	return limited && !inside;
}
