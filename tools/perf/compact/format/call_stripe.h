/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A stripe of calls, in order of id, which is the order in which they began.
 *
 * The encoder and the decoder both keep a stack of "open" calls. Before each call
 * they close the open ones that began after its parent, and then they open it. In
 * that order of events, time and sample ids only ever take small steps, and a cost
 * is that of the callees plus a little. Calls that do not nest, such as those of
 * different threads, only compress less well.
 *
 * The blob's columns are listed in call_stripe.c. The first nine have a value for
 * each opening, and the others for each closing.
 */
#pragma once

#include "compact/format/index_stripe.h"

/*
 * The calls have distinct ids, in any order. Also fills @summary but for its blob
 * id, and adds the stripe's keys to @keys.
 */
int call_stripe__encode(const struct call_row *calls, size_t count, struct packer *packer,
			struct stripe_summary *summary, struct key_set *keys);
/* @stripe->rows is set already. -EBADMSG if the blob is malformed. */
int call_stripe__decode(struct stripe *stripe, struct unpacker *unpacker);
