/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A JIT describes its code in a file jit-PID.dump, and maps that so that the recording names it. */
#pragma once

#include <stdbool.h>

/* What one recording saves of such files in all. The reader refuses notes of twice this size. */
#define SAVED_JIT_DUMPS_MAX (128UL << 20)

bool jit_dump_file__is_named(const char *path);
