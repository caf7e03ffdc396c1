/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds the markers among samples, whichever of the three recorders made them. */
#pragma once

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

/* Whether marker_reader__read() has a use for the event's samples. Ask once for each event. */
bool marker_reader__wants(const struct event *event);

/*
 * Takes the samples in order, a group read only once, as its leader's sample.
 * Returns 1 and a marker that lasts until the next call, 0 if the sample is
 * none, or -ENOMEM.
 */
int marker_reader__read(struct marker_reader *reader, const struct sample *sample,
			const struct marker **marker);
void marker_reader__free(struct marker_reader *reader);
