// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/io.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/interrupt.h"

#define CURRENT_OFFSET UINT64_MAX

static ssize_t transfer_some(int fd, char *bytes, size_t size, uint64_t offset, bool writing)
{
	if (offset == CURRENT_OFFSET)
		return writing ? write(fd, bytes, size) : read(fd, bytes, size);
	return writing ? pwrite(fd, bytes, size, (off_t)offset) :
			 pread(fd, bytes, size, (off_t)offset);
}

static ssize_t transfer(int fd, char *bytes, size_t size, uint64_t offset, bool writing)
{
	size_t done = 0;

	while (done < size) {
		ssize_t moved = transfer_some(fd, bytes + done, size - done,
					      offset == CURRENT_OFFSET ? offset : offset + done,
					      writing);

		if (moved > 0)
			done += moved;
		else if (!moved)
			return writing ? -EIO : (ssize_t)done;
		else if (errno != EINTR || interrupted())
			return -errno;
	}
	return (ssize_t)done;
}

ssize_t io__read(int fd, void *bytes, size_t size)
{
	return transfer(fd, bytes, size, CURRENT_OFFSET, false);
}

ssize_t io__read_at(int fd, void *bytes, size_t size, uint64_t offset)
{
	return offset > INT64_MAX ? 0 : transfer(fd, bytes, size, offset, false);
}

int io__read_all_at(int fd, void *bytes, size_t size, uint64_t offset)
{
	ssize_t done = io__read_at(fd, bytes, size, offset);

	if (done < 0)
		return (int)done;
	return (size_t)done == size ? 0 : -ENODATA;
}

int io__write(int fd, const void *bytes, size_t size)
{
	return io__write_at(fd, bytes, size, CURRENT_OFFSET);
}

int io__write_at(int fd, const void *bytes, size_t size, uint64_t offset)
{
	ssize_t done = transfer(fd, (char *)bytes, size, offset, true);

	return done < 0 ? (int)done : 0;
}

int io__flush(FILE *file)
{
	if (fflush(file))
		return -errno;
	if (!ferror(file))
		return 0;
	/* stdio keeps no cause, and errno may have changed since. One more write gives it again. */
	return write(fileno(file), "\n", 1) < 0 ? -errno : -EIO;
}

bool io__is_same_file(const char *a, const char *b)
{
	struct stat first, second;

	return !stat(a, &first) && !stat(b, &second) && first.st_dev == second.st_dev &&
	       first.st_ino == second.st_ino;
}

const char *io__temporary_folder(void)
{
	const char *folder = getenv("TMPDIR");

	return folder && *folder ? folder : P_tmpdir;
}

int io__scratch_file(const char *folder)
{
	char path[PATH_MAX];
	int fd;

	snprintf(path, sizeof(path), "%s/.perf-db-XXXXXX", folder ?: io__temporary_folder());
	fd = mkostemp(path, O_CLOEXEC);
	if (fd < 0)
		return -errno;
	unlink(path);
	return fd;
}
