// SPDX-License-Identifier: GPL-2.0-or-later
#include "compact/format/any_stripe.h"

#include <errno.h>

#include "compact/format/call_stripe.h"
#include "compact/format/implied_calls.h"

int any_stripe__decode(struct stripe *stripe, enum sequence sequence,
		       const struct stripe_summary *summary, struct unpacker *unpacker)
{
	int err;

	stripe->rows = summary->rows;
	if (sequence == SEQUENCE_SAMPLES)
		err = sample_stripe__decode(stripe, &(struct sample_marks){ 0 }, unpacker);
	else if (sequence == SEQUENCE_IMPLIED_CALLS)
		err = implied_calls__decode(stripe, unpacker);
	else if (sequence == SEQUENCE_INDEX)
		err = index_stripe__decode(stripe, unpacker);
	else
		err = call_stripe__decode(stripe, unpacker);
	if (err)
		return err;
	if (stripe->rows != (size_t)summary->rows ||
	    stripe__value(stripe, 0, 0) < summary->low[0] ||
	    stripe__value(stripe, 0, stripe->rows - 1) > summary->high[0])
		return -EBADMSG;
	return 0;
}
