// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/db_format.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/cursor.h"
#include "base/io.h"

/* SQLite's file header: https://sqlite.org/fileformat2.html */
#define MAGIC "SQLite format 3"
#define USER_VERSION_OFFSET 60
#define APPLICATION_ID_OFFSET 68
#define HEADER_SIZE 100

static uint32_t big_endian_at(const uint8_t *bytes)
{
	struct cursor cursor = { .at = bytes, .left = sizeof(uint32_t), .swapped = true };

	return cursor__u32(&cursor);
}

enum db_file_kind db_file__kind(const char *path)
{
	uint8_t header[HEADER_SIZE] = { 0 };
	struct stat status;
	int fd;

	/* Opening a named pipe, and closing it again, would disturb its writer. */
	if (stat(path, &status) || !S_ISREG(status.st_mode))
		return DB_FILE_OTHER;
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return DB_FILE_OTHER;
	io__read_at(fd, header, sizeof(header), 0);
	close(fd);
	if (memcmp(header, MAGIC, sizeof(MAGIC)) != 0)
		return DB_FILE_OTHER;
	if (big_endian_at(header + APPLICATION_ID_OFFSET) == DB_APPLICATION_ID &&
	    big_endian_at(header + USER_VERSION_OFFSET) >= DB_COMPACT_VERSION)
		return DB_FILE_COMPACT;
	return DB_FILE_PLAIN;
}
