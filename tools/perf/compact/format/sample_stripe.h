/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A stripe of samples. A program takes the same few branches again and again, so
 * the stripe lists each once, and a row only says which it is.
 *
 *   site      All of a row but its id, time, cyc_count and call_path_id.
 *   template  A site, a call path, and a mark if a call opens or closes there.
 *   stamp     The id, time and cyc_count of one row. They hold for the rows up to
 *             the next stamp too, except that the id counts up.
 *   segment   Where the marks start to count afresh; see implied_calls.h.
 *
 * Sites and templates are numbered in order of first use. So code that runs again
 * in the same order uses consecutive templates, which take no space.
 *
 * The blob's columns, and what each has a value for:
 *
 *   1  the stripe     the numbers of rows, sites, templates, stamps and segments
 *  21  each site      its values, each less a prediction; see predict()
 *   3  each template  its site less the last one's less 1; its path less the last
 *                     one's; its mark
 *   4  each stamp     its row's number, its id less that number, and its time, each
 *                     less the last stamp's; its cyc_count
 *   4  each segment   its first row and its last call, each less the last segment's;
 *                     its top call less the last segment's; its least time
 *   1  each row       its template less the last row's less 1
 */
#pragma once

#include "compact/format/index_stripe.h"

struct sample_site {
	int64_t values[SAMPLE_COLUMNS]; /* as in a sample_row, with 0 for what a site lacks */
};

/* What happens after a row. A mark from 1 to 7 closes that many calls. */
enum row_mark {
	ROW_OPENS = 8, /* a call, with the next row's path. These two may be added: */
	ROW_AFTER_STUB = 1, /* its call_id is the id before this row's */
	ROW_TAIL_CALL = 2, /* a jump entered it */
	ROW_MARK_LIMIT = 12,
};

struct sample_template {
	int64_t site, path, mark;
};

/* The state of the call stack before a row. */
struct call_segment {
	int64_t row;
	int64_t last_call; /* the calls that open from here on have the ids after this */
	int64_t top_call; /* the parent of those that open while no other is open */
	int64_t least_time; /* a call's times are raised to this, or to an earlier row's */
};

/* What is known of a stripe's implied calls without making them. */
struct implied_bounds {
	int64_t calls; /* their number */
	int64_t last_call, most_branches, most_insns; /* no id or cost is above these */
};

/* From @row up to the next span, the rows have consecutive templates. */
struct template_span {
	uint32_t row, template;
};

struct sample_stamp {
	int64_t row, id_less_row, time, cycles;
};

/* The rows of a stripe, before they are encoded. The first stamp is that of row 0. */
struct sample_rows {
	VECTOR(struct sample_site) sites;
	VECTOR(struct sample_template) templates;
	VECTOR(struct sample_stamp) stamps;
	size_t rows;
	VECTOR(struct template_span) spans; /* the first starts at row 0 */
	VECTOR(struct call_segment) segments; /* each implies at least one call */
	struct implied_bounds implied;
};

/* The part of a decoded stripe that is not in its columns. The stripe owns the arrays. */
struct sample_marks {
	const uint32_t *template_of_row;
	size_t template_count;
	const uint32_t *site_of_template;
	const uint8_t *of_template; /* its mark */
	const struct call_segment *segments; /* their rows ascend, and are within the stripe */
	size_t segment_count;
};

/* Also fills @summary but for its blob id, and adds the stripe's keys to @keys. */
int sample_stripe__encode(const struct sample_rows *samples, struct packer *packer,
			  struct stripe_summary *summary, struct key_set *keys);
/* Sets @stripe->rows too. -EBADMSG if the blob is malformed. */
int sample_stripe__decode(struct stripe *stripe, struct sample_marks *marks,
			  struct unpacker *unpacker);
void sample_rows__free(struct sample_rows *samples);
