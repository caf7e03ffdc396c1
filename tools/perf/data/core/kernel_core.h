/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "data/source.h"

/*
 * If the source is a core with the patched kernel's trace notes, replaces its file by a
 * recording of the same traces and returns 1. Returns 0 if it has no such note, or -errno.
 */
int kernel_core__convert(struct source *source, struct error *error);
