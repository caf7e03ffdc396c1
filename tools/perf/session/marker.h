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
	struct marker marker; /* the last one read; it points into the next two */
	char *text;
	VECTOR(struct named_value) counters;
	struct hash by_id; /* (thread, counter id) -> the last value read on that id's CPU */
	struct hash totals; /* (thread, event index) -> the sum of those values */
	struct hash names; /* of counters: (type, config), or (UINT64_MAX, event index) */
	struct arena arena; /* holds the values of all three */
};

/* Whether marker_reader__read() has a use for the event's samples. */
bool marker_reader__wants(const struct event *event);
/* Whether it is a marker or a reading of its counters, whose period is no function's cost. */
bool marker_reader__is_bookkeeping(const struct sample *sample);

/*
 * Takes the samples in order; of those that one reading of a group gives, only the
 * first. @marker is NULL if the sample is no marker, and is valid until the next call.
 */
int marker_reader__read(struct marker_reader *reader, const struct sample *sample,
			const struct marker **marker);
void marker_reader__free(struct marker_reader *reader);
