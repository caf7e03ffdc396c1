/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A stripe of samples. A program takes the same few branches again and again, so
 * the stripe lists each once, and a row only says which it is.
 *
 *   site      All of a row but its id, time, cyc_count and call_path_id.
 *   template  A site and a call path.
 *   stamp     The id, time and cyc_count of one row. They hold for the rows up to
 *             the next stamp too, except that the id counts up.
 *
 * Sites and templates are numbered in order of first use. So code that runs again
 * in the same order uses consecutive templates, which take no space.
 *
 * The blob's columns, and what each has a value for:
 *
 *   1   the stripe  the numbers of sites, templates and stamps
 *   21  each site  its values, each less a prediction; see predict()
 *   2   each template  its site less the last one's less 1; its path less the last one's
 *   4   each stamp  its row's number, its id less that number, its time, and its
 *                   cyc_count; all but cyc_count less the last stamp's
 *   1   each row   its template less the last row's less 1
 */
#pragma once

#include "compact/format/index_stripe.h"

struct sample_site {
	int64_t values[SAMPLE_COLUMNS]; /* as in a sample_row, with 0 for what a site lacks */
};

struct sample_template {
	int64_t site, path;
};

struct sample_stamp {
	int64_t row, id_less_row, time, cycles;
};

/* The rows of a stripe, before they are encoded. The first stamp is that of row 0. */
struct sample_rows {
	VECTOR(struct sample_site) sites;
	VECTOR(struct sample_template) templates;
	VECTOR(struct sample_stamp) stamps;
	VECTOR(uint16_t) rows; /* the template of each */
};

_Static_assert(MAX_STRIPE_TEMPLATES - 1 <= UINT16_MAX, "a row is the number of its template");

/* Also fills @summary but for its blob id, and adds the stripe's keys to @keys. */
int sample_stripe__encode(const struct sample_rows *samples, struct packer *packer,
			  struct stripe_summary *summary, struct key_set *keys);
/* @stripe->rows is set already. -EBADMSG if the blob is malformed. */
int sample_stripe__decode(struct stripe *stripe, struct unpacker *unpacker);
void sample_rows__free(struct sample_rows *samples);
