// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * In perf's cache, a file lies at ROOT/PATH/ID/elf, with its debug file beside
 * it, and ROOT/.build-id/xx/rest is a link to that folder. perf makes hard
 * links where it can. We copy, since a program may be rewritten in place.
 */
#include "record/software/binaries.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "abi/notes.h"
#include "base/code_digest.h"
#include "base/output_file.h"
#include "base/regular_file.h"
#include "base/text.h"

struct elf_facts {
	struct build_id id; /* empty if the file has none */
	char debug_link[NAME_MAX + 1]; /* from .gnu_debuglink, or empty */
	uint64_t digest; /* of its code */
};

void binaries__init(struct binaries *binaries, bool copy)
{
	*binaries = (struct binaries){ 0 };
	if (copy)
		build_id__cache_root(binaries->cache, sizeof(binaries->cache));
	elf_version(EV_CURRENT);
}

void binaries__free(struct binaries *binaries)
{
	hash__free(&binaries->ids);
	hash__free(&binaries->by_id);
	arena__free(&binaries->arena);
}

static struct elf_facts read_facts(int fd)
{
	Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
	struct elf_facts facts = { 0 };
	const char *link;
	GElf_Word crc;

	if (!elf)
		return facts;
	facts.id = build_id__from_elf(elf);
	link = dwelf_elf_gnu_debuglink(elf, &crc);
	if (link && !strchr(link, '/'))
		snprintf(facts.debug_link, sizeof(facts.debug_link), "%s", link);
	facts.digest = code_digest__of(elf);
	elf_end(elf);
	return facts;
}

static int make_parents(char *path)
{
	for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
		int err;

		*slash = '\0';
		err = mkdir(path, 0755) && errno != EEXIST ? -errno : 0;
		*slash = '/';
		if (err)
			return err;
	}
	return 0;
}

static int copy_bytes(int to, int from, off_t size)
{
	for (off_t done = 0; done < size;) {
		ssize_t moved = sendfile(to, from, &done, size - done);

		if (moved <= 0)
			return moved ? -errno : -EIO;
	}
	return 0;
}

/* The copy appears only when it is complete, and only its owner can read it. */
static int copy_file(int from, const struct stat *status, const char *path)
{
	struct output_file_options options = { .path = path, .replace = true, .mode = 0600 };
	struct error error = { 0 };
	struct output_file copy;
	int err = output_file__open(&copy, &options, &error);

	if (!err)
		err = copy_bytes(copy.fd, from, status->st_size);
	if (!err)
		err = output_file__publish(&copy, &error);
	output_file__close(&copy);
	return err;
}

/*
 * A stripped file has the same build id as the original, so the larger copy wins.
 * A hard link that perf made may have been rewritten since, so it is replaced.
 */
static int keep_file(int fd, const char *folder, const char *name)
{
	struct stat status, kept;
	char path[PATH_MAX];
	int err = text__format_path(path, "%s/%s", folder, name);

	if (err)
		return err;
	if (fstat(fd, &status))
		return -errno;
	if (!stat(path, &kept) && kept.st_size >= status.st_size &&
	    (kept.st_nlink == 1 || kept.st_size > status.st_size))
		return 0;
	/* Replace a symbolic link itself, not the file that it names. */
	if (!lstat(path, &kept) && S_ISLNK(kept.st_mode))
		unlink(path);
	return copy_file(fd, &status, path);
}

/* Debug files under /usr/lib/debug belong to packages, and are found there by their id. */
static int keep_debug_file(const struct elf_facts *binary, const char *path, const char *folder)
{
	static const char *const places[] = { "%.*s.debug/%s", "%.*s%s" };
	int err = 0, parent_length = basename(path) - path;

	for (size_t i = 0; i < ARRAY_SIZE(places) && !err; i++) {
		char candidate[PATH_MAX];
		struct elf_facts debug;
		int fd;

		if (text__format_path(candidate, places[i], parent_length, path,
				      binary->debug_link) ||
		    !strcmp(candidate, path))
			continue;
		fd = open(candidate, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
		if (fd < 0)
			continue;
		debug = read_facts(fd);
		if (build_id__equal(&debug.id, &binary->id))
			err = keep_file(fd, folder, "debug");
		close(fd);
	}
	return err;
}

static int link_folder(const char *cache, char *link, const char *path, const char *id)
{
	char target[PATH_MAX], folder[PATH_MAX];
	int err;

	if (path[0] != '/' || strstr(path, "/../"))
		path = "/unnamed";
	if (text__format_path(folder, "%s%s/%s/", cache, path, id) ||
	    text__format_path(target, "../..%s/%s", path, id))
		return -ENAMETOOLONG;
	err = make_parents(folder) ?: make_parents(link);
	if (err)
		return err;
	unlink(link);
	return symlink(target, link) && errno != EEXIST ? -errno : 0;
}

static int add_to_cache(const char *cache, int fd, const char *path, const struct elf_facts *facts,
			const struct build_id *id)
{
	char text[BUILD_ID_TEXT_SIZE], link[PATH_MAX];
	struct stat status;
	int err = 0;

	if (!build_id__path(link, cache, id, ""))
		return -ENAMETOOLONG;
	if (stat(link, &status) || !S_ISDIR(status.st_mode))
		err = link_folder(cache, link, path, build_id__format(id, text));
	if (err)
		return err;
	err = keep_file(fd, link, "elf");
	if (err || !facts->debug_link[0])
		return err;
	return keep_debug_file(facts, path, link);
}

static const uint64_t *digest_of_id(const struct binaries *binaries, const struct build_id *id)
{
	return hash__find(&binaries->by_id, hash__bytes(id->bytes, id->size), 0);
}

/* Whether this recording, or the cache, has other code under the file's build id. */
static bool id_is_taken(const struct binaries *binaries, const struct elf_facts *facts)
{
	const uint64_t *known = digest_of_id(binaries, &facts->id);
	struct elf_facts cached;
	char path[PATH_MAX];
	int fd;

	if (known)
		return *known != facts->digest;
	if (!binaries->cache[0] || !build_id__path(path, binaries->cache, &facts->id, "/elf"))
		return false;
	fd = open_regular_file(path);
	if (fd < 0)
		return false;
	cached = read_facts(fd);
	close(fd);
	return build_id__equal(&cached.id, &facts->id) && cached.digest &&
	       cached.digest != facts->digest;
}

static struct build_id identify_and_cache(struct binaries *binaries, int fd, const char *path)
{
	struct elf_facts facts = read_facts(fd);
	struct build_id id = facts.id;
	uint64_t *digest;
	int err = 0;

	if (!id.size || id_is_taken(binaries, &facts))
		err = build_id__from_contents(&id, fd);
	digest = hash__find_or_add(&binaries->by_id, hash__bytes(id.bytes, id.size), 0,
				   &binaries->arena, sizeof(*digest));
	if (digest && !err)
		*digest = facts.digest;
	if (!err && binaries->cache[0])
		err = add_to_cache(binaries->cache, fd, path, &facts, &id);
	if (err && !binaries->warned) {
		warning("cannot keep a copy of %s in %s: %s; the recording needs the original",
			path, binaries->cache, strerror(-err));
		binaries->warned = true;
	}
	return id;
}

struct build_id binaries__keep(struct binaries *binaries, int fd, const char *path)
{
	struct build_id id = { 0 }, *known;
	uint64_t file, version;
	struct stat status;

	if (fstat(fd, &status) || !S_ISREG(status.st_mode))
		return id;
	file = hash__mix(status.st_dev, status.st_ino);
	version = hash__mix(hash__mix(status.st_ctim.tv_sec, status.st_ctim.tv_nsec),
			    status.st_size);
	known = hash__find(&binaries->ids, file, version);
	if (known)
		return *known;
	id = identify_and_cache(binaries, fd, path);
	/* Without the memory to remember it, the work is merely done again. */
	known = (struct build_id *)arena__copy(&binaries->arena, &id, sizeof(id));
	if (known)
		hash__put(&binaries->ids, file, version, known);
	return id;
}

void binaries__note_digest(const struct binaries *binaries, const struct build_id *id,
			   struct writer *writer)
{
	const uint64_t *digest = digest_of_id(binaries, id);
	char key[sizeof(NOTE_CODE_DIGEST) + BUILD_ID_TEXT_SIZE] = NOTE_CODE_DIGEST;

	if (!id->size || !digest)
		return;
	build_id__format(id, key + strlen(key));
	writer__note_number(writer, key, *digest);
}
