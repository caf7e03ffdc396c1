/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Nearly all calls of a trace have no rows of their own. They are rebuilt from the
 * samples: a template's mark tells where a call opens or closes, and its cost is the sum of
 * the samples between. calls/ set the marks, so no rule about what a call is lives here.
 *
 * Marks count within a segment: the rows from the segment's first up to the next one's.
 * A call that is still open at the end of its segment is stored as a row elsewhere, and
 * here it only takes an id and is its children's parent.
 */
#pragma once

#include "compact/format/sample_stripe.h"

/* Fills @summary but for its blob id, and adds the calls' keys. @samples has implied calls. */
void implied_calls__summarize(const struct sample_rows *samples,
			      const struct stripe_summary *sample_summary,
			      struct stripe_summary *summary, struct key_set *keys);
/* Decodes the calls of a stripe of samples. @stripe->rows is set already. -EBADMSG if malformed. */
int implied_calls__decode(struct stripe *stripe, struct unpacker *unpacker);
