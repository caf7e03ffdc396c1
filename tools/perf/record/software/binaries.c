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

#include "base/error.h"

struct elf_facts {
	struct build_id id;
	char debug_link[NAME_MAX + 1];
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
	arena__free(&binaries->arena);
}

static struct elf_facts read_facts(int fd)
{
	Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
	struct elf_facts facts = { 0 };
	const char *link;
	const void *id;
	GElf_Word crc;
	ssize_t size;

	if (!elf)
		return facts;
	size = dwelf_elf_gnu_build_id(elf, &id);
	if (size > 0)
		facts.id = build_id__from_bytes(id, size);
	link = dwelf_elf_gnu_debuglink(elf, &crc);
	if (link && !strchr(link, '/'))
		snprintf(facts.debug_link, sizeof(facts.debug_link), "%s", link);
	elf_end(elf);
	return facts;
}

#define format_path(path, ...) \
	(snprintf(path, PATH_MAX, __VA_ARGS__) < PATH_MAX ? 0 : -ENAMETOOLONG)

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

/* The copy appears only when it is whole, and is no more readable than the original. */
static int copy_file(int from, const struct stat *status, const char *path)
{
	char temporary[PATH_MAX];
	int to, err = format_path(temporary, "%s.XXXXXX", path) ?: make_parents(temporary);

	if (err)
		return err;
	to = mkostemp(temporary, O_CLOEXEC);
	if (to < 0)
		return -errno;
	for (off_t done = 0; !err && done < status->st_size;) {
		ssize_t moved = sendfile(to, from, &done, status->st_size - done);

		if (moved <= 0)
			err = moved ? -errno : -EIO;
	}
	if (close(to) || (!err && rename(temporary, path)))
		err = -errno;
	if (err)
		unlink(temporary);
	return err;
}

/*
 * Stripping keeps a build id, and the larger of two such files says more. A
 * hard link of perf's may have been rewritten since, so it is not trusted.
 */
static int keep_file(int fd, const char *folder, const char *name)
{
	struct stat status, kept;
	char path[PATH_MAX];
	int err = format_path(path, "%s/%s", folder, name);

	if (err || fstat(fd, &status))
		return err ?: -errno;
	if (!stat(path, &kept) && kept.st_size >= status.st_size &&
	    (kept.st_nlink == 1 || kept.st_size > status.st_size))
		return 0;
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

		if (format_path(candidate, places[i], parent_length, path, binary->debug_link) ||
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
	err = format_path(folder, "%s%s/%s/", cache, path, id)	  ?:
		      make_parents(folder)			  ?:
		      format_path(target, "../..%s/%s", path, id) ?:
								    make_parents(link);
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
	err = err ?: keep_file(fd, link, "elf");
	return err || !facts->debug_link[0] ? err : keep_debug_file(facts, path, link);
}

static struct build_id identify_and_cache(struct binaries *binaries, int fd, const char *path)
{
	struct elf_facts facts = read_facts(fd);
	struct build_id id = facts.id;
	int err = id.size ? 0 : build_id__from_contents(&id, fd);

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
