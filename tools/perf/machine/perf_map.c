// SPDX-License-Identifier: GPL-2.0-or-later
#include "machine/perf_map.h"

#include <errno.h>
#include <stdio.h>

#include "base/regular_file.h"
#include "base/text.h"

static int add_line(struct dso_contents *contents, struct dso *dso, char *line)
{
	char *size_text, *name;
	uint64_t start = strtoull(line, &size_text, 16), size = strtoull(size_text, &name, 16);

	if (name == size_text || (*name != ' ' && *name != '\t'))
		return 0;
	name += strspn(name, " \t");
	for (char *end = name + strlen(name); end > name && strchr(" \t", end[-1]);)
		*--end = '\0';
	if (!*name)
		return 0;
	return dso_contents__add_generated(contents, dso, name, start, max(size, 1), NULL);
}

/* Frees @text, which is NULL if memory ran out. */
static int add_lines(struct dso_contents *contents, struct dso *dso, char *text)
{
	int err = text ? 0 : -ENOMEM;

	/* Maps that were joined have a byte order mark in the middle too. */
	for (char *rest = text, *line; !err && (line = strsep(&rest, "\r\n"));)
		err = add_line(contents, dso, text__skip_bom(line));
	free(text);
	return err;
}

static int read_live_map(const char *root, int32_t pid, char **text)
{
	char path[PATH_MAX];
	size_t size;

	snprintf(path, sizeof(path), "%s/tmp/perf-%d.map", root, pid);
	return read_trusted_file(path, text, &size);
}

int perf_map__add_text(struct dso_contents *contents, struct dso *dso, struct cursor text)
{
	return add_lines(contents, dso, strndup(text.left ? (const char *)text.at : "", text.left));
}

int perf_map__add_process(struct dso_contents *contents, struct dso *dso,
			  const struct dso_sources *sources, int32_t pid)
{
	const struct cursor *saved = hash__find(&sources->maps_by_pid, pid, 0);
	char *text;

	if (saved)
		return perf_map__add_text(contents, dso, *saved);
	if (read_live_map(sources->paths.symfs, pid, &text) && read_live_map("", pid, &text))
		return 0;
	return add_lines(contents, dso, text);
}
