/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds the markers among samples, whichever of the three recorders made them. */
#pragma once

#include "abi/notes.h"
#include "base/arena.h"
#include "base/hash.h"
#include "base/vector.h"
#include "session/sample.h"

/* All zeros is a new one. */
struct marker_reader {
	struct marker marker;
	char *text;
	VECTOR(struct named_value) counters;
	struct hash parts, totals, names;
	struct arena arena;
};

/* Whether marker_reader__read() has a use for the event's samples. */
bool marker_reader__wants(const struct event *event);
/* A marker, or a reading of its counters: its period is no cost of the function that it hit. */
bool marker_reader__is_bookkeeping(const struct sample *sample);

/*
 * Takes the samples in order, a group read only once, as the first sample that it gives.
 * Returns 1 and a marker that lasts until the next call, 0 if the sample is
 * none, or -ENOMEM.
 */
int marker_reader__read(struct marker_reader *reader, const struct sample *sample,
			const struct marker **marker);
void marker_reader__free(struct marker_reader *reader);
