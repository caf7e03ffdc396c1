/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The first pass over a file's records: it fills the catalog, and indexes the trace data. */
#pragma once

#include "data/read/catalog.h"
#include "data/read/stream.h"

/* Nothing must have been read from @unread. This reads a copy, so the caller's stays unread. */
int first_pass__read(struct catalog *catalog, struct stream unread);
