/* SPDX-License-Identifier: GPL-2.0-or-later */
/* For paths that come from untrusted input, which could name a FIFO or a device. */
#pragma once

#include <stddef.h>

/* Opens for reading. Returns a descriptor or -errno: -ENOEXEC if it is not a regular file. */
int open_regular_file(const char *path);
/* Reads the whole file, up to 1 GiB, and adds a NUL. The caller frees *@text. */
int read_regular_file(const char *path, char **text, size_t *size);
/* For places like /tmp: the file must be ours or root's, unless we are root. Else -EPERM. */
int read_trusted_file(const char *path, char **text, size_t *size);
