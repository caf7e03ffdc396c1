// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The file is made with O_TMPFILE, so that not even SIGKILL leaves it behind. On a
 * file system without that, it has a hidden name until it is whole.
 */
#include "db/output.h"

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
static int output__locate(struct output *output, const char *path)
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
	strcpy(output->path, target);
	if (!realpath(dirname(output->path), output->folder))
		return -errno;
	return join(output->path, output->folder, "/", name);
}

static int output__pick_temporary_name(const struct output *output, char path[PATH_MAX])
{
	uint64_t random;
	char suffix[17];

	if (getrandom(&random, sizeof(random), 0) < 0)
		return -errno;
	snprintf(suffix, sizeof(suffix), "%016" PRIx64, random);
	return join(path, output->folder, "/.perf-db-", suffix);
}

static int output__create(struct output *output, mode_t mode)
{
	char path[PATH_MAX];
	int err;

	/* Without /proc, a file that has no name cannot be given one. */
	if (!access("/proc/self/fd", F_OK))
		output->fd = open(output->folder, O_TMPFILE | O_RDWR | O_CLOEXEC, mode);
	if (output->fd >= 0)
		return 0;
	err = output__pick_temporary_name(output, path);
	if (err)
		return err;
	output->fd = open(path, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, mode);
	if (output->fd < 0)
		return -errno;
	strcpy(output->temporary, path);
	return 0;
}

/* In another group than the mode was meant for, only what everybody was allowed is safe. */
static int output__fit_mode_to_group(const struct output *output, const struct db_options *options)
{
	mode_t everybody = options->mode & options->mode >> 3 & S_IRWXO;
	struct stat status;
	mode_t mode;

	if (fstat(output->fd, &status))
		return -errno;
	mode = status.st_mode & (S_IRWXU | everybody << 3 | everybody);
	if (status.st_gid == options->group || mode == (status.st_mode & ACCESSPERMS))
		return 0;
	/* A file system that has no modes, such as FAT, refuses. */
	return fchmod(output->fd, mode) && errno != EPERM ? -errno : 0;
}

int output__open(struct output *output, const struct db_options *options, struct error *error)
{
	*output = (struct output){ .fd = -1, .replace = options->replace };
	return check_target(options->path, options->replace, error)	   ?:
		       output__locate(output, options->path)		   ?:
		       output__create(output, options->mode & DEFFILEMODE) ?:
		       output__fit_mode_to_group(output, options);
}

/* Fails if @path exists. */
static int output__link(const struct output *output, const char *path)
{
	char self[32];

	snprintf(self, sizeof(self), "/proc/self/fd/%d", output->fd);
	return linkat(AT_FDCWD, self, AT_FDCWD, path, AT_SYMLINK_FOLLOW) ? -errno : 0;
}

/* SQLite would apply an earlier database's journal to whatever file has its name. */
static int output__remove_journals(const struct output *output, struct error *error)
{
	static const char *const suffixes[] = { "-journal", "-wal", "-shm" };
	char path[PATH_MAX];

	for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++)
		if (!join(path, output->path, suffixes[i], "") && !access(path, F_OK) &&
		    unlink(path))
			return error__from_errno(error, "cannot remove %s", path);
	return 0;
}

static int output__take_free_name(struct output *output)
{
	if (!output->temporary[0])
		return output__link(output, output->path);
	/* FAT has no links, and NFS has no RENAME_NOREPLACE. */
	if (link(output->temporary, output->path) &&
	    renameat2(AT_FDCWD, output->temporary, AT_FDCWD, output->path, RENAME_NOREPLACE))
		return -errno;
	return 0;
}

/* Only rename() replaces a file in one step, and it needs a name to start from. */
static int output__take_temporary_name(struct output *output)
{
	char path[PATH_MAX];
	int err = output__pick_temporary_name(output, path) ?: output__link(output, path);

	if (!err)
		strcpy(output->temporary, path);
	return err;
}

/* NFS reports a failed write only when a descriptor is closed. */
static int output__flush(const struct output *output)
{
	int copy = fcntl(output->fd, F_DUPFD_CLOEXEC, 0);

	return copy < 0 || close(copy) ? -errno : 0;
}

int output__publish(struct output *output, struct error *error)
{
	int err = output__flush(output) ?: check_target(output->path, output->replace, error);

	if (!err && output->replace && !output->temporary[0])
		err = output__take_temporary_name(output);
	err = err ?: output__remove_journals(output, error);
	if (err)
		return err;
	if (output->replace)
		return rename(output->temporary, output->path) ? -errno : 0;
	err = output__take_free_name(output);
	return err == -EEXIST ? already_exists(error) : err;
}

void output__close(struct output *output)
{
	if (output->fd >= 0)
		close(output->fd);
	if (output->temporary[0])
		unlink(output->temporary);
}
