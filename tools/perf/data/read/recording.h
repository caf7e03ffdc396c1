/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Reads a recording: a perf.data file, directory or pipe, or a core file that
 * holds one. Records come out ordered by time. Trace data does not come out as
 * records: it is indexed when the recording is opened, and read on demand.
 */
#pragma once

#include "base/error.h"
#include "data/read/recording_info.h"

struct recording;

/* @path may be "-". Fails only where nothing at all can be read. */
int recording__open(struct recording **opened, const char *path, struct error *error);
/* The same for a descriptor, which the recording takes over. */
int recording__open_fd(struct recording **opened, int fd, const char *name, struct error *error);
void recording__close(struct recording *recording);

const struct recording_info *recording__info(const struct recording *recording);
const struct note *recording__note(const struct recording *recording, const char *key);
/* 0 if there is no such note. */
uint64_t recording__note_number(const struct recording *recording, const char *key);

/* Returns 1 and a record, 0 at the end, or -errno. Damage is skipped, and noted in the info. */
int recording__next(struct recording *recording, const struct record **record, struct error *error);

/* Reads exactly @size bytes of trace data. Any thread may call this. */
int recording__read_aux(const struct recording *recording, uint64_t position, void *bytes,
			size_t size);
