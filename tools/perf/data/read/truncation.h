/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * When a trace ring fills up, the kernel stops tracing until perf has read it, and
 * sets PERF_AUX_FLAG_TRUNCATED in an AUX record. The trace then goes on at the next
 * offset, so only that record shows the gap, which may lie inside a buffer.
 */
#pragma once

#include "base/hash.h"
#include "base/vector.h"
#include "data/format/metadata.h"
#include "data/format/record.h"

struct truncation {
	int32_t cpu, tid; /* of the ring: the tid is NO_PID if the ring is a CPU's */
	uint64_t offset; /* in the ring's trace, of the first byte after the gap */
};

/* All zeros is an empty set. */
struct truncations {
	VECTOR(struct truncation) all; /* by ring and offset, after truncations__sort() */
	struct hash placed; /* (ring, offset) of those that some trace follows */
};

void truncations__free(struct truncations *truncations);

/* Takes any RECORD_AUX, and keeps it if it tells of a gap. */
int truncations__add(struct truncations *truncations, const struct record *record);
void truncations__sort(struct truncations *truncations);

/*
 * Cuts off the part of @rest that comes before its first gap, and leaves the remainder
 * there. Sets after_loss in each. A cut falls on a multiple of @unit bytes.
 */
int truncations__split(struct truncations *truncations, struct aux_buffer *rest, uint64_t unit,
		       struct aux_buffer *part);
/* Whether some buffer has after_loss set because of this record. */
bool truncations__is_placed(const struct truncations *truncations, const struct record *record);
