// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The file is made with O_TMPFILE, so that not even SIGKILL leaves it behind. On a
 * file system without that, it has a hidden name until it is whole.
 */
#include "db/file.h"

#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

static int join(char path[PATH_MAX], const char *first, const char *second, const char *third)
{
	if (snprintf(path, PATH_MAX, "%s%s%s", first, second, third) >= PATH_MAX)
		return -ENAMETOOLONG;
	return 0;
}

static int already_exists(struct error *error)
{
	return error__set(error, -EEXIST, "already exists");
}

/* Whether the database may take the name @path. */
static int check_target(const char *path, bool replace, struct error *error)
{
	struct stat status;

	if (lstat(path, &status))
		return errno == ENOENT ? 0 : -errno;
	if (stat(path, &status))
		return errno == ENOENT ? error__set(error, -ENOENT, "is a link to nothing") :
					 -errno;
	if (!S_ISREG(status.st_mode))
		return error__set(error, -EINVAL, "is not a regular file");
	return replace ? 0 : already_exists(error);
}

/* A symbolic link is followed, as it would be by a program that wrote in place. */
static int db_file__locate(struct db_file *file, const char *path)
{
	char target[PATH_MAX];
	const char *name;

	if (!realpath(path, target) && join(target, path, "", ""))
		return -ENAMETOOLONG;
	name = strrchr(target, '/');
	name = name ? name + 1 : target;
	if (!*name)
		return -ENOENT;
	/* dirname() writes into its argument. */
	strcpy(file->path, target);
	if (!realpath(dirname(file->path), file->folder))
		return -errno;
	return join(file->path, file->folder, "/", name);
}

static int db_file__pick_temporary_name(const struct db_file *file, char path[PATH_MAX])
{
	uint64_t random;
	char suffix[17];

	if (getrandom(&random, sizeof(random), 0) < 0)
		return -errno;
	snprintf(suffix, sizeof(suffix), "%016" PRIx64, random);
	return join(path, file->folder, "/.perf-db-", suffix);
}

static int db_file__create(struct db_file *file, mode_t mode)
{
	char path[PATH_MAX];
	int err;

	/* Without /proc, a file that has no name cannot be given one. */
	if (!access("/proc/self/fd", F_OK))
		file->fd = open(file->folder, O_TMPFILE | O_RDWR | O_CLOEXEC, mode);
	if (file->fd >= 0)
		return 0;
	err = db_file__pick_temporary_name(file, path);
	if (err)
		return err;
	file->fd = open(path, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, mode);
	if (file->fd < 0)
		return -errno;
	strcpy(file->temporary, path);
	return 0;
}

/* In another group than the mode was meant for, only what everybody was allowed is safe. */
static int db_file__fit_mode_to_group(const struct db_file *file, const struct db_options *options)
{
	mode_t everybody = options->mode & options->mode >> 3 & S_IRWXO;
	struct stat status;
	mode_t mode;

	if (fstat(file->fd, &status))
		return -errno;
	mode = status.st_mode & (S_IRWXU | everybody << 3 | everybody);
	if (status.st_gid == options->group || mode == (status.st_mode & ACCESSPERMS))
		return 0;
	/* A file system that has no modes, such as FAT, refuses. */
	return fchmod(file->fd, mode) && errno != EPERM ? -errno : 0;
}

int db_file__open(struct db_file *file, const struct db_options *options, struct error *error)
{
	int err = check_target(options->path, options->replace, error);

	*file = (struct db_file){ .fd = -1, .replace = options->replace };
	err = err ?: db_file__locate(file, options->path);
	err = err ?: db_file__create(file, options->mode & DEFFILEMODE);
	return err ?: db_file__fit_mode_to_group(file, options);
}

/* Fails if @path exists. */
static int db_file__link(const struct db_file *file, const char *path)
{
	char self[32];

	snprintf(self, sizeof(self), "/proc/self/fd/%d", file->fd);
	return linkat(AT_FDCWD, self, AT_FDCWD, path, AT_SYMLINK_FOLLOW) ? -errno : 0;
}

/* SQLite would apply an earlier database's journal to whatever file has its name. */
static int db_file__remove_journals(const struct db_file *file, struct error *error)
{
	static const char *const suffixes[] = { "-journal", "-wal", "-shm" };
	char path[PATH_MAX];

	for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++)
		if (!join(path, file->path, suffixes[i], "") && !access(path, F_OK) && unlink(path))
			return error__from_errno(error, "cannot remove %s", path);
	return 0;
}

static int db_file__take_free_name(struct db_file *file)
{
	if (!file->temporary[0])
		return db_file__link(file, file->path);
	/* FAT has no links, and NFS has no RENAME_NOREPLACE. */
	if (link(file->temporary, file->path) &&
	    renameat2(AT_FDCWD, file->temporary, AT_FDCWD, file->path, RENAME_NOREPLACE))
		return -errno;
	return 0;
}

/* Only rename() replaces a file in one step, and it needs a name to start from. */
static int db_file__take_temporary_name(struct db_file *file)
{
	char path[PATH_MAX];
	int err = db_file__pick_temporary_name(file, path) ?: db_file__link(file, path);

	if (!err)
		strcpy(file->temporary, path);
	return err;
}

/* NFS reports a failed write only when a descriptor is closed. */
static int db_file__flush(const struct db_file *file)
{
	int copy = fcntl(file->fd, F_DUPFD_CLOEXEC, 0);

	return copy < 0 || close(copy) ? -errno : 0;
}

int db_file__publish(struct db_file *file, struct error *error)
{
	int err = db_file__flush(file) ?: check_target(file->path, file->replace, error);

	if (!err && file->replace && !file->temporary[0])
		err = db_file__take_temporary_name(file);
	err = err ?: db_file__remove_journals(file, error);
	if (err)
		return err;
	if (file->replace)
		return rename(file->temporary, file->path) ? -errno : 0;
	err = db_file__take_free_name(file);
	return err == -EEXIST ? already_exists(error) : err;
}

void db_file__close(struct db_file *file)
{
	if (file->fd >= 0)
		close(file->fd);
	if (file->temporary[0])
		unlink(file->temporary);
}
