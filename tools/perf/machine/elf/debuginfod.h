/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Files from the debuginfod servers in $DEBUGINFOD_URLS. Without that variable nothing is asked. */
#pragma once

#include "base/build_id.h"

/* Each returns the path of a local copy, which the caller frees, or NULL. */

char *debuginfod__binary(const struct build_id *id);
char *debuginfod__debug_file(const struct build_id *id);
/* @file is an absolute path in the DWARF of the binary. */
char *debuginfod__source(const struct build_id *id, const char *file);
