/* SPDX-License-Identifier: GPL-2.0-or-later */
/* "script -g python": a script to start from, with a handler for each event of a recording. */
#pragma once

#include <stdbool.h>

#include "base/error.h"
#include "data/read/recording_info.h"

#define SKELETON_PATH "perf-script.py"

/* Unless @replace, a file of that name is left alone: it may be the user's work by now. */
int skeleton__write(const struct recording_info *info, bool replace, struct error *error);
