/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Lets libsqlite3 work on a descriptor, since the file has no name yet. Nobody else
 * can open it, so there are no locks; and if the writer fails it is gone, so there
 * is no journal and nothing to sync.
 */
#pragma once

#include <sqlite3.h>

struct fd_vfs {
	sqlite3_vfs base;
	char name[32];
	int fd;
	int err; /* -errno of the last read or write that failed */
};

/* Returns an SQLite result code. Then pass @vfs->name to sqlite3_open_v2(). */
int fd_vfs__register(struct fd_vfs *vfs, int fd);
void fd_vfs__unregister(struct fd_vfs *vfs);
