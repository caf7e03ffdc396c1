/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Gathers the samples of one stripe, and finds the site and the template of each. */
#pragma once

#include "compact/format/sample_stripe.h"

#define SITE_SLOTS (2 * MAX_STRIPE_SITES)
#define TEMPLATE_SLOTS (2 * MAX_STRIPE_TEMPLATES)

struct sample_builder {
	struct sample_rows samples; /* its spans have room for one for each row of a whole stripe */
	/* Hash tables with linear probing. A slot has a number plus 1, or 0 if it is free. */
	uint32_t site_slots[SITE_SLOTS], template_slots[TEMPLATE_SLOTS];
	/* Clearing only these is quicker, since most stripes use few. */
	uint32_t *used_slots[MAX_STRIPE_SITES + MAX_STRIPE_TEMPLATES];
	size_t used_count;
	uint64_t generation; /* changes with each stripe, since each numbers its own templates */
};

/* Starts an empty stripe in @builder->samples, whose memory it reuses. */
int sample_builder__start(struct sample_builder *builder);
/* Adds a row. Its id is above those before it. */
int sample_builder__add(struct sample_builder *builder, const struct sample_row *row);

/*
 * Or, a caller can add rows in steps: stamp those that need it, get the template of
 * each unless it knows that already, and append spans of templates.
 */

/* Stamps come in order of row. One that changes nothing is dropped. */
static inline int sample_builder__stamp(struct sample_builder *builder,
					const struct sample_stamp *stamp)
{
	struct sample_rows *samples = &builder->samples;

	if (samples->stamps.count) {
		const struct sample_stamp *last = vector__last(&samples->stamps);

		if (last->time == stamp->time && last->id_less_row == stamp->id_less_row &&
		    last->cycles == stamp->cycles)
			return 0;
	}
	return vector__push(&samples->stamps, *stamp);
}

/* Returns the template's number, or -ENOMEM. @mark is an enum row_mark, or 0. */
int sample_builder__template(struct sample_builder *builder, const struct sample_row *row,
			     uint8_t mark);

/* Whether the stripe takes @rows more, even if all of them are new. */
static inline bool sample_builder__has_room(const struct sample_builder *builder, size_t rows)
{
	const struct sample_rows *samples = &builder->samples;

	return samples->rows + rows <= MAX_STRIPE_SAMPLES &&
	       samples->sites.count + rows <= MAX_STRIPE_SITES &&
	       samples->templates.count + rows <= MAX_STRIPE_TEMPLATES;
}
