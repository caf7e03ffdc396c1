/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Finds the trace in an x86-64 core file. It is in notes, in one of two forms:
 * "perf-db record --core" adds a whole perf.data file as one note, and the
 * patched kernel adds a note of bare trace data for each thread.
 */
#pragma once

#include "data/source.h"

/* Makes the source's file, which is a core, refer to just the recording in it. */
int core__find_recording(struct source *source, struct error *error);
