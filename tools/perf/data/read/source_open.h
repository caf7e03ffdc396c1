/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Makes a source from whatever the user named: a file, a directory, a pipe or a core. */
#pragma once

#include "data/source.h"

/*
 * Takes over @fd. A pipe is copied to a scratch file first. Call source__close() even after a
 * failure.
 */
int source__open(struct source *source, int fd, const char *path, struct error *error);
