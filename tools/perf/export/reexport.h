/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Exports all or part of a compact database again, as if from its recording. */
#pragma once

#include <sqlite3.h>

#include "export/sink.h"

/*
 * Sends every table to @sink, with samples and calls narrowed by @filter. Of the
 * sink's observer it calls only progress(). @path names @source in messages.
 * Scratch files go in @folder.
 */
int reexport__database(sqlite3 *source, const char *path, const struct export_filter *filter,
		       struct row_sink *sink, const char *folder, struct error *error);
