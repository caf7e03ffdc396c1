/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include <stdbool.h>

/*
 * A stranger's trace can name any file as a source, such as a private key. This says whether @path
 * leads to a file that should not be read for it: one that exists, but is no regular file of a
 * modest size with the name of a source file, once links are followed.
 */
bool source_path__is_suspect(const char *path);
