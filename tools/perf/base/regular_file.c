// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/regular_file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/io.h"
#include "base/vector.h"

#define TEXT_FILE_MAX (1UL << 30)
#define READ_SIZE (1UL << 16)

int open_regular_file(const char *path)
{
	struct stat status;
	int fd;

	/* Check first: opening a device can have side effects. */
	if (stat(path, &status))
		return -errno;
	if (!S_ISREG(status.st_mode))
		return -ENOEXEC;
	fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	return fd < 0 ? -errno : fd;
}

int read_regular_file(const char *path, char **text, size_t *size)
{
	VECTOR(char) bytes = { 0 };
	int fd = open_regular_file(path);
	ssize_t got;

	if (fd < 0)
		return fd;
	/* Read to the end: files in /proc have a size of 0. */
	do {
		got = bytes.count > TEXT_FILE_MAX ?
			      -EFBIG :
			      vector__reserve(&bytes, bytes.count + READ_SIZE + 1);
		if (!got)
			got = io__read(fd, bytes.items + bytes.count, READ_SIZE);
		if (got > 0)
			bytes.count += got;
	} while (got == READ_SIZE);
	close(fd);
	if (got < 0) {
		vector__free(&bytes);
		return got;
	}
	bytes.items[bytes.count] = '\0';
	*text = bytes.items;
	*size = bytes.count;
	return 0;
}

int read_trusted_file(const char *path, char **text, size_t *size)
{
	struct stat status;

	if (stat(path, &status))
		return -errno;
	if (geteuid() && status.st_uid && status.st_uid != geteuid())
		return -EPERM;
	return read_regular_file(path, text, size);
}
