/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whole reads and writes. Each returns -errno on failure, and -EINTR once interrupted(). */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/types.h>

/* These return the bytes read: fewer than @size only at the end of the file. */
ssize_t io__read(int fd, void *bytes, size_t size);
ssize_t io__read_at(int fd, void *bytes, size_t size, uint64_t offset);

/* -ENODATA if the file ends first. */
int io__read_all_at(int fd, void *bytes, size_t size, uint64_t offset);

int io__write(int fd, const void *bytes, size_t size);
int io__write_at(int fd, const void *bytes, size_t size, uint64_t offset);

/* Flushes @file, and fails if any write to it has failed. */
int io__flush(FILE *file);

/* Whether both paths lead to one file. False if either leads to none. */
bool io__is_same_file(const char *a, const char *b);

/* $TMPDIR, or /tmp. */
const char *io__temporary_folder(void);
/* A private file with no name, in @folder, or in that one if it is NULL. Returns its descriptor. */
int io__scratch_file(const char *folder);
