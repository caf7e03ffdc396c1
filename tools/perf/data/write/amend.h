/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "data/format/metadata.h"

/* Adds notes to a finished perf.data file that has none, such as one that perf wrote. */
int amend__add_notes(int fd, const struct note *notes, size_t count);
