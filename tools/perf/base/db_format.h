/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What marks a database as perf-db's: PRAGMA application_id and PRAGMA user_version. */
#pragma once

#define DB_APPLICATION_ID 0x70666462 /* "pfdb" */
#define DB_PLAIN_VERSION 1
#define DB_COMPACT_VERSION 2
#define DB_NEWEST_VERSION DB_COMPACT_VERSION

/* How a compact database declares its virtual tables. See compact/read/virtual_table.c. */
#define DB_MODULE_NAME "perf_db"
#define DB_BRANCH_COLUMNS_ARGUMENT "branches"

/* A recording's name plus this is its cache: the compact database that answers for it. */
#define DB_CACHE_SUFFIX ".cache.db"

enum db_file_kind {
	DB_FILE_OTHER, /* no SQLite file, or one that cannot be read */
	DB_FILE_PLAIN, /* or any other program's SQLite file */
	DB_FILE_COMPACT, /* of this release or a later one */
};

/* By the file's header alone. */
enum db_file_kind db_file__kind(const char *path);
