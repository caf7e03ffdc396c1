/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The first pass over a file's records: it fills the catalog, and indexes the trace data. */
#pragma once

#include "data/read/catalog.h"
#include "data/read/stream.h"

/* Reads its own copy of @unread, a stream from which nothing was taken yet. */
int survey__run(struct catalog *catalog, struct stream unread);
