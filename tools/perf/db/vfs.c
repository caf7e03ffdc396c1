// SPDX-License-Identifier: GPL-2.0-or-later
#include "db/vfs.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/io.h"
#include "base/macros.h"

struct fd_file {
	sqlite3_file base;
	struct fd_vfs *vfs;
};

static struct fd_vfs *vfs_of(sqlite3_file *file)
{
	return container_of(file, struct fd_file, base)->vfs;
}

/* Turns 0 or -errno into an SQLite result code. */
static int file__code(sqlite3_file *file, int err)
{
	if (!err)
		return SQLITE_OK;
	vfs_of(file)->err = err;
	return SQLITE_IOERR;
}

static int file__read(sqlite3_file *file, void *bytes, int size, sqlite3_int64 offset)
{
	ssize_t got = io__read_at(vfs_of(file)->fd, bytes, size, offset);

	if (got < 0)
		return file__code(file, got);
	memset((char *)bytes + got, 0, size - got);
	return got == size ? SQLITE_OK : SQLITE_IOERR_SHORT_READ;
}

static int file__write(sqlite3_file *file, const void *bytes, int size, sqlite3_int64 offset)
{
	return file__code(file, io__write_at(vfs_of(file)->fd, bytes, size, offset));
}

static int file__truncate(sqlite3_file *file, sqlite3_int64 size)
{
	return file__code(file, ftruncate(vfs_of(file)->fd, size) ? -errno : 0);
}

static int file__size(sqlite3_file *file, sqlite3_int64 *size)
{
	struct stat status;

	if (fstat(vfs_of(file)->fd, &status))
		return file__code(file, -errno);
	*size = status.st_size;
	return SQLITE_OK;
}

#pragma GCC diagnostic ignored "-Wunused-parameter"

/* 0 is success for xClose, and the default for xSectorSize and xDeviceCharacteristics. */
static int file__nothing(sqlite3_file *file)
{
	return 0;
}

static int file__ignore(sqlite3_file *file, int how)
{
	return SQLITE_OK;
}

static int file__is_reserved(sqlite3_file *file, int *reserved)
{
	*reserved = 0;
	return SQLITE_OK;
}

static int file__control(sqlite3_file *file, int operation, void *argument)
{
	return SQLITE_NOTFOUND;
}

static const sqlite3_io_methods file_methods = {
	.iVersion = 1,
	.xClose = file__nothing,
	.xRead = file__read,
	.xWrite = file__write,
	.xTruncate = file__truncate,
	.xSync = file__ignore,
	.xFileSize = file__size,
	.xLock = file__ignore,
	.xUnlock = file__ignore,
	.xCheckReservedLock = file__is_reserved,
	.xFileControl = file__control,
	.xSectorSize = file__nothing,
	.xDeviceCharacteristics = file__nothing,
};

static int vfs__open(sqlite3_vfs *vfs, const char *name, sqlite3_file *file, int flags,
		     int *granted)
{
	if (!(flags & SQLITE_OPEN_MAIN_DB)) {
		file->pMethods = NULL;
		return SQLITE_CANTOPEN;
	}
	*(struct fd_file *)file = (struct fd_file){ { &file_methods },
						    container_of(vfs, struct fd_vfs, base) };
	if (granted)
		*granted = flags;
	return SQLITE_OK;
}

static int vfs__delete(sqlite3_vfs *vfs, const char *name, int sync_folder)
{
	return SQLITE_OK;
}

static int vfs__access(sqlite3_vfs *vfs, const char *name, int flags, int *allowed)
{
	*allowed = 0;
	return SQLITE_OK;
}

static int vfs__full_name(sqlite3_vfs *vfs, const char *name, int size, char *full_name)
{
	snprintf(full_name, size, "%s", name);
	return SQLITE_OK;
}

int fd_vfs__register(struct fd_vfs *vfs, int fd)
{
	/* We keep the default VFS's functions for time and randomness. */
	const sqlite3_vfs *standard = sqlite3_vfs_find(NULL);

	if (!standard)
		return SQLITE_NOMEM;
	*vfs = (struct fd_vfs){ .base = *standard, .fd = fd };
	snprintf(vfs->name, sizeof(vfs->name), "perf-db-fd-%d", fd);
	vfs->base.zName = vfs->name;
	vfs->base.szOsFile = sizeof(struct fd_file);
	vfs->base.xOpen = vfs__open;
	vfs->base.xDelete = vfs__delete;
	vfs->base.xAccess = vfs__access;
	vfs->base.xFullPathname = vfs__full_name;
	return sqlite3_vfs_register(&vfs->base, 0);
}

void fd_vfs__unregister(struct fd_vfs *vfs)
{
	if (vfs->base.zName)
		sqlite3_vfs_unregister(&vfs->base);
	vfs->base.zName = NULL;
}
