/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Gathers the samples of one stripe, and finds the site and the template of each. */
#pragma once

#include "compact/format/sample_stripe.h"

struct sample_builder {
	struct sample_rows samples; /* its rows have room for a whole stripe */
	/* Hash tables with linear probing. A slot has a number plus 1, or 0 if it is free. */
	uint32_t site_slots[2 * MAX_STRIPE_SITES], template_slots[2 * MAX_STRIPE_TEMPLATES];
	uint64_t
		generation; /* changes with each stripe, when template numbers lose their meaning */
};

/* Starts an empty stripe in @builder->samples, whose memory it reuses. */
int sample_builder__start(struct sample_builder *builder);
/* Adds a row. Its id is above those before it. */
int sample_builder__add(struct sample_builder *builder, const struct sample_row *row);

/*
 * Or, a caller can add rows in steps: stamp the next row if it needs that, get its
 * template unless it knows that already, and append the template to the rows.
 */
int sample_builder__stamp(struct sample_builder *builder, int64_t id, int64_t time, int64_t cycles);
/* Returns the template's number, or -ENOMEM. */
int sample_builder__template(struct sample_builder *builder, const struct sample_row *row);

/* No row may be added to a full stripe. */
static inline bool sample_builder__is_full(const struct sample_builder *builder)
{
	const struct sample_rows *samples = &builder->samples;

	return samples->rows.count == MAX_STRIPE_SAMPLES ||
	       samples->sites.count == MAX_STRIPE_SITES ||
	       samples->templates.count == MAX_STRIPE_TEMPLATES;
}
