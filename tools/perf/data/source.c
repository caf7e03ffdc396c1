// SPDX-License-Identifier: GPL-2.0-or-later
#include "data/source.h"

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/io.h"

void source__close(struct source *source)
{
	vector__for_each(file, &source->files)
		close(file->fd);
	vector__free(&source->files);
	arena__free(&source->names);
}

static const struct source_file *file_at(const struct source *source, uint64_t position)
{
	const struct source_file *file;

	assert(source->files.count);
	file = vector__last(&source->files);
	while (file->origin > position)
		file--;
	return file;
}

int source__read(const struct source *source, uint64_t position, void *bytes, size_t size)
{
	const struct source_file *file = file_at(source, position);

	return io__read_all_at(file->fd, bytes, size, position - file->origin);
}

void source__damaged(struct source *source, uint64_t position, const char *what)
{
	const struct source_file *file = file_at(source, position);
	uint64_t offset = position - file->origin;

	if (!source->damage[0])
		snprintf(source->damage, sizeof(source->damage),
			 "%s at offset %" PRIu64 " (0x%" PRIx64 ")%s%s", what, offset, offset,
			 file->name ? " of " : "", file->name ?: "");
}
