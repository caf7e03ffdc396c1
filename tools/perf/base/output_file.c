// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The file is made with O_TMPFILE, so that not even SIGKILL leaves it behind. On a
 * file system without that, it has a hidden name until it is whole.
 */
#include "base/output_file.h"

#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

static int already_exists(struct error *error)
{
	return error__set(error, -EEXIST, "already exists");
}

static int check_name(const char *path, bool replace, struct error *error)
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
static int resolve_path(struct output_file *file, const char *path)
{
	char target[PATH_MAX];
	const char *name;

	if (!realpath(path, target) && text__format_path(target, "%s", path))
		return -ENAMETOOLONG;
	name = strrchr(target, '/');
	name = name ? name + 1 : target;
	if (!*name)
		return -ENOENT;
	/* dirname() writes into its argument. */
	strcpy(file->path, target);
	if (!realpath(dirname(file->path), file->folder))
		return -errno;
	return text__format_path(file->path, "%s/%s", file->folder, name);
}

static int pick_temporary_name(const struct output_file *file, char path[PATH_MAX])
{
	uint64_t random;

	if (getrandom(&random, sizeof(random), 0) < 0)
		return -errno;
	return text__format_path(path, "%s/.perf-db-%016" PRIx64, file->folder, random);
}

static int create(struct output_file *file, mode_t mode)
{
	char path[PATH_MAX];
	int err;

	/* Without /proc, a file that has no name cannot be given one. */
	if (!access("/proc/self/fd", F_OK))
		file->fd = open(file->folder, O_TMPFILE | O_RDWR | O_CLOEXEC, mode);
	if (file->fd >= 0)
		return 0;
	err = pick_temporary_name(file, path);
	if (err)
		return err;
	file->fd = open(path, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, mode);
	if (file->fd < 0)
		return -errno;
	strcpy(file->temporary, path);
	return 0;
}

/* If the file's group is not the one that the mode was meant for, allow only what all may do. */
static int fit_mode_to_group(const struct output_file *file,
			     const struct output_file_options *options)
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

int output_file__open(struct output_file *file, const struct output_file_options *options,
		      struct error *error)
{
	int err;

	*file = (struct output_file){ .fd = -1, .replace = options->replace };
	err = check_name(options->path, options->replace, error) ?:
								   resolve_path(file, options->path);
	if (err)
		return err;
	return create(file, options->mode & DEFFILEMODE) ?: fit_mode_to_group(file, options);
}

/* Names a file that was made with O_TMPFILE. Fails if @path exists. */
static int link_unnamed(const struct output_file *file, const char *path)
{
	char self[32];

	snprintf(self, sizeof(self), "/proc/self/fd/%d", file->fd);
	return linkat(AT_FDCWD, self, AT_FDCWD, path, AT_SYMLINK_FOLLOW) ? -errno : 0;
}

static int take_free_name(struct output_file *file)
{
	if (!file->temporary[0])
		return link_unnamed(file, file->path);
	/* FAT has no links, and NFS has no RENAME_NOREPLACE. */
	if (link(file->temporary, file->path) &&
	    renameat2(AT_FDCWD, file->temporary, AT_FDCWD, file->path, RENAME_NOREPLACE))
		return -errno;
	return 0;
}

/* Only rename() replaces a file in one step, and it needs a name to start from. */
static int replace_old_file(struct output_file *file)
{
	if (!file->temporary[0]) {
		char path[PATH_MAX];
		int err = pick_temporary_name(file, path) ?: link_unnamed(file, path);

		if (err)
			return err;
		strcpy(file->temporary, path);
	}
	return rename(file->temporary, file->path) ? -errno : 0;
}

/* NFS reports a failed write only when a descriptor is closed. */
static int flush(const struct output_file *file)
{
	int copy = fcntl(file->fd, F_DUPFD_CLOEXEC, 0);

	return copy < 0 || close(copy) ? -errno : 0;
}

int output_file__check_name(const struct output_file *file, struct error *error)
{
	return check_name(file->path, file->replace, error);
}

int output_file__publish(struct output_file *file, struct error *error)
{
	int err = flush(file) ?: output_file__check_name(file, error);

	if (err)
		return err;
	if (file->replace)
		return replace_old_file(file);
	err = take_free_name(file);
	return err == -EEXIST ? already_exists(error) : err;
}

void output_file__close(struct output_file *file)
{
	if (file->fd >= 0)
		close(file->fd);
	if (file->temporary[0])
		unlink(file->temporary);
	file->fd = -1;
	file->temporary[0] = '\0';
}
