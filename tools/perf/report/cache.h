/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A recording's cache is a compact database beside it. It answers questions for as long as the
 * recording stays the same, which a key in its trace_info shows.
 */
#pragma once

#include <limits.h>
#include <sys/stat.h>

#define CACHE_KEY_NAME "cache_key"
#define CACHE_KEY_SIZE 64

enum cache_state { CACHE_IS_CURRENT, CACHE_MUST_BE_MADE, CACHE_NAME_IS_TAKEN };

int cache__name(char cache[PATH_MAX], const char *recording);
/* @status is the recording's. @table_count is the number of tables that an export writes. */
void cache__make_key(char key[CACHE_KEY_SIZE], const char *recording, const struct stat *status,
		     int table_count);
enum cache_state cache__check(const char *path, const char *key, uid_t recording_owner);
/* Fails if a cache could not be written at @path. */
int cache__check_folder(const char *path);
