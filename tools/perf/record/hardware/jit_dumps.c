// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/hardware/jit_dumps.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "abi/notes.h"
#include "base/jit_dump_file.h"
#include "base/regular_file.h"
#include "base/vector.h"
#include "data/read/recording.h"
#include "data/write/amend.h"

struct found_dumps {
	VECTOR(struct note) notes; /* their keys and values are allocated */
	size_t size; /* of all the values */
};

static void add_dump(struct found_dumps *found, const char *path)
{
	char *key, *contents = NULL;
	size_t size = 0;

	vector__for_each(note, &found->notes)
		if (!strcmp(note->key + strlen(NOTE_JIT_DUMP), path))
			return;
	if (asprintf(&key, NOTE_JIT_DUMP "%s", path) < 0)
		return;
	if (!read_trusted_file(path, &contents, &size)) {
		if (found->size + size > SAVED_JIT_DUMPS_MAX) {
			warning("%s is too large to go into the recording; keep it for the export",
				path);
		} else if (!vector__push(&found->notes, (struct note){ key, contents, size })) {
			found->size += size;
			return;
		}
	}
	free(contents);
	free(key);
}

static void find_dumps(struct found_dumps *found, const char *path)
{
	struct error ignored = { 0 };
	struct recording *recording;
	const struct record *record;

	if (recording__open(&recording, path, &ignored))
		return;
	while (recording__next(recording, &record, &ignored) > 0)
		if (record->kind == RECORD_MMAP && jit_dump_file__is_named(record->mmap.path))
			add_dump(found, record->mmap.path);
	recording__close(recording);
}

void jit_dumps__save(const char *recording)
{
	struct found_dumps found = { 0 };
	struct stat status;
	int fd;

	if (!strcmp(recording, "-") || stat(recording, &status) || !S_ISREG(status.st_mode))
		return;
	find_dumps(&found, recording);
	fd = found.notes.count ? open(recording, O_RDWR | O_CLOEXEC) : -1;
	if (fd >= 0) {
		amend__add_notes(fd, found.notes.items, found.notes.count);
		close(fd);
	}
	vector__for_each(note, &found.notes) {
		free((void *)note->key);
		free((void *)note->value);
	}
	vector__free(&found.notes);
}
