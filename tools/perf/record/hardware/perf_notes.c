// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/hardware/perf_notes.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "abi/notes.h"
#include "base/code_digest.h"
#include "base/hash.h"
#include "base/jit_dump_file.h"
#include "base/regular_file.h"
#include "base/text.h"
#include "base/vector.h"
#include "data/read/recording.h"
#include "data/write/amend.h"

struct known_code {
	struct build_id id;
	uint64_t digest; /* 0 if it is unknown, or the files with this id differ */
};

struct collector {
	VECTOR(struct note) notes;
	struct hash seen; /* the files, by the hash of the path and the inode */
	struct hash digests; /* struct known_code, by the hash of the id */
	size_t jit_dumps_size;
	struct arena arena; /* holds the notes' keys and values */
};

static void add_note(struct collector *collector, const char *prefix, const char *name,
		     const void *value, size_t size)
{
	char key[PATH_MAX];
	struct note note = { .size = size };

	if (text__format_path(key, "%s%s", prefix, name))
		return;
	note.key = arena__copy(&collector->arena, key, strlen(key));
	note.value = arena__copy(&collector->arena, value, size);
	if (note.key && note.value &&
	    !vector__reserve(&collector->notes, collector->notes.count + 1))
		collector->notes.items[collector->notes.count++] = note;
}

static void add_jit_dump(struct collector *collector, const char *path)
{
	char *contents;
	size_t size;

	if (read_trusted_file(path, &contents, &size))
		return;
	if (collector->jit_dumps_size + size > SAVED_JIT_DUMPS_MAX) {
		warning("%s is too large to go into the recording; keep it for the export", path);
	} else {
		add_note(collector, NOTE_JIT_DUMP, path, contents, size);
		collector->jit_dumps_size += size;
	}
	free(contents);
}

/* 0 unless the file at the record's path is the one that was mapped. */
static uint64_t digest_of_mapped_file(const struct record *record)
{
	int fd = open_regular_file(record->mmap.path);
	uint64_t digest = 0;
	struct stat status;
	struct build_id id;
	Elf *elf;

	if (fd < 0)
		return 0;
	elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
	id = build_id__from_elf(elf);
	if (id.size && build_id__equal(&id, &record->mmap.build_id) && !fstat(fd, &status) &&
	    (!record->mmap.inode || status.st_ino == record->mmap.inode))
		digest = code_digest__of(elf);
	elf_end(elf);
	close(fd);
	return digest;
}

/* One note serves all the files with a build id, so there is none if their code differs. */
static void add_binary(struct collector *collector, const struct record *record)
{
	const struct build_id *id = &record->mmap.build_id;
	uint64_t key = hash__bytes(id->bytes, id->size), digest = digest_of_mapped_file(record);
	struct known_code *known = hash__find(&collector->digests, key, 0);

	if (known && known->digest != digest)
		known->digest = 0;
	if (known)
		return;
	known = hash__find_or_add(&collector->digests, key, 0, &collector->arena, sizeof(*known));
	if (known)
		*known = (struct known_code){ *id, digest };
}

static void add_digests(struct collector *collector)
{
	hash__for_each(slot, &collector->digests) {
		const struct known_code *known = slot->value;
		char id[BUILD_ID_TEXT_SIZE], text[24];

		if (known->digest)
			add_note(collector, NOTE_CODE_DIGEST, build_id__format(&known->id, id),
				 text, snprintf(text, sizeof(text), "%" PRIu64, known->digest));
	}
}

static void add_mapping(struct collector *collector, const struct record *record)
{
	const char *path = record->mmap.path;
	uint64_t key = hash__bytes(path, strlen(path));

	if (path[0] != '/' || hash__find(&collector->seen, key, record->mmap.inode) ||
	    hash__put(&collector->seen, key, record->mmap.inode, collector))
		return;
	if (jit_dump_file__is_named(path))
		add_jit_dump(collector, path);
	else if (record->mmap.build_id.size)
		add_binary(collector, record);
}

static void collect(struct collector *collector, const char *path)
{
	struct error ignored = { 0 };
	struct recording *recording;
	const struct record *record;

	if (recording__open(&recording, path, &ignored))
		return;
	elf_version(EV_CURRENT);
	while (recording__next(recording, &record, &ignored) > 0)
		if (record->kind == RECORD_MMAP)
			add_mapping(collector, record);
	recording__close(recording);
	add_digests(collector);
}

void perf_notes__add(const char *recording)
{
	struct collector collector = { 0 };
	struct stat status;
	int fd;

	if (!strcmp(recording, "-") || stat(recording, &status) || !S_ISREG(status.st_mode))
		return;
	collect(&collector, recording);
	fd = collector.notes.count ? open(recording, O_RDWR | O_CLOEXEC) : -1;
	if (fd >= 0) {
		amend__add_notes(fd, collector.notes.items, collector.notes.count);
		close(fd);
	}
	vector__free(&collector.notes);
	hash__free(&collector.seen);
	hash__free(&collector.digests);
	arena__free(&collector.arena);
}
