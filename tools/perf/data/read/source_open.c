// SPDX-License-Identifier: GPL-2.0-or-later
#include "data/read/source_open.h"

#include <dirent.h>
#include <elf.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/interrupt.h"
#include "base/io.h"
#include "base/text.h"
#include "data/core/core.h"
#include "data/format/format.h"

#define SPOOL_CHUNK_SIZE 65536

/* Takes over @fd. */
static int add_file(struct source *source, int fd, const char *name, struct error *error)
{
	uint64_t origin = source->files.count ? vector__last(&source->files)->end + 1 : 0;
	struct stat status;

	if (vector__push(&source->files,
			 (struct source_file){ fd, name, origin, origin, origin })) {
		close(fd);
		return -ENOMEM;
	}
	if (fstat(fd, &status))
		return error__from_errno(error, "%s", source->path);
	if (!S_ISREG(status.st_mode))
		return error__set(error, -EINVAL, "%s/%s: not a regular file", source->path, name);
	vector__last(&source->files)->end += status.st_size;
	if (name)
		source->mode &= status.st_mode;
	return 0;
}

static int add_member(struct source *source, int folder, const char *name, struct error *error)
{
	const char *kept = arena__text(&source->names, name, strlen(name));
	int fd;

	if (!kept)
		return -ENOMEM;
	fd = openat(folder, name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (fd < 0)
		return error__from_errno(error, "%s/%s", source->path, kept);
	return add_file(source, fd, kept, error);
}

static int is_thread_file(const struct dirent *entry)
{
	const char *number = text__after(entry->d_name, "data.");

	return number && *number && !number[strspn(number, "0123456789")];
}

static int add_directory(struct source *source, int folder, struct error *error)
{
	struct dirent **entries;
	int count = scandirat(folder, ".", &entries, is_thread_file, versionsort), err;

	if (count < 0)
		return error__from_errno(error, "%s", source->path);
	err = add_member(source, folder, "data", error);
	for (int i = 0; i < count; i++) {
		if (!err)
			err = add_member(source, folder, entries[i]->d_name, error);
		free(entries[i]);
	}
	free(entries);
	return err;
}

static bool is_elf(const void *bytes, size_t size)
{
	return size >= SELFMAG && !memcmp(bytes, ELFMAG, SELFMAG);
}

/* Copies a pipe to a file. It stops after a wrong magic number, since the pipe may never end. */
static int spool(const struct source *source, int from, int to, struct error *error)
{
	char chunk[SPOOL_CHUNK_SIZE];

	for (bool first = true; !interrupted(); first = false) {
		ssize_t size = io__read(from, chunk, first ? MAGIC_SIZE : sizeof(chunk));
		int err;

		if (!size)
			return 0;
		if (size < 0)
			return error__set(error, size, "%s: %s", source->path, strerror(-size));
		err = io__write(to, chunk, size);
		if (err)
			return error__set(error, err, "%s: cannot keep a copy in $TMPDIR: %s",
					  source->path, strerror(-err));
		if (first && !is_elf(chunk, size) && !file_magic__matches(chunk, size))
			return 0;
	}
	return -EINTR;
}

static int add_pipe(struct source *source, int fd, struct error *error)
{
	int copy, err;

	if (isatty(fd))
		return error__set(error, -EINVAL, "%s: a terminal is not a recording",
				  source->path);
	copy = io__scratch_file(NULL);
	if (copy < 0)
		return error__set(error, copy, "%s: cannot make a scratch file in $TMPDIR: %s",
				  source->path, strerror(-copy));
	err = spool(source, fd, copy, error);
	if (err) {
		close(copy);
		return err;
	}
	return add_file(source, copy, NULL, error);
}

/* Takes over @fd. */
static int add_files(struct source *source, int fd, struct error *error)
{
	struct stat status;
	int err;

	if (fstat(fd, &status)) {
		err = error__from_errno(error, "%s", source->path);
	} else {
		source->mode = status.st_mode & 0666;
		source->group = status.st_gid;
		if (S_ISREG(status.st_mode))
			return add_file(source, fd, NULL, error);
		if (S_ISDIR(status.st_mode)) {
			err = add_directory(source, fd, error);
		} else {
			source->mode &= 0600;
			err = add_pipe(source, fd, error);
		}
	}
	close(fd);
	return err;
}

int source__open(struct source *source, int fd, const char *path, struct error *error)
{
	char magic[SELFMAG];
	int err;

	*source = (struct source){ 0 };
	source->path = arena__text(&source->names, path, strlen(path));
	if (!source->path) {
		close(fd);
		return -ENOMEM;
	}
	err = add_files(source, fd, error);
	if (err)
		return err;
	if (!source__read(source, 0, magic, sizeof(magic)) && is_elf(magic, sizeof(magic)))
		return core__find_recording(source, error);
	return 0;
}
