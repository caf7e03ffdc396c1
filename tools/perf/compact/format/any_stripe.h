/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Decodes a stripe of any sequence. */
#pragma once

#include "compact/format/directory.h"
#include "compact/format/stripe.h"

/* The rows must agree with the directory's @summary. Free the stripe even if this fails. */
int any_stripe__decode(struct stripe *stripe, enum sequence sequence,
		       const struct stripe_summary *summary, struct unpacker *unpacker);
