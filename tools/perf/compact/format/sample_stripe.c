// SPDX-License-Identifier: GPL-2.0-or-later
#include "compact/format/sample_stripe.h"

#include <errno.h>

#define COLUMN(member) SAMPLE_COLUMN(member)

enum { TEMPLATE_SITE, TEMPLATE_PATH, TEMPLATE_MARK, TEMPLATE_COLUMNS };
enum { SEGMENT_ROW, SEGMENT_LAST_CALL, SEGMENT_TOP_CALL, SEGMENT_TIME, SEGMENT_COLUMNS };
enum { STAMP_ROW, STAMP_ID, STAMP_TIME, STAMP_CYCLES, STAMP_COLUMNS };

/* A site's columns as they are stored: each comes after those that predict it. */
static const uint8_t site_columns[] = {
	COLUMN(evsel_id),      COLUMN(machine_id),  COLUMN(thread_id), COLUMN(comm_id),
	COLUMN(cpu),	       COLUMN(dso_id),	    COLUMN(to_dso_id), COLUMN(symbol_id),
	COLUMN(to_symbol_id),  COLUMN(ip),	    COLUMN(to_ip),     COLUMN(sym_offset),
	COLUMN(to_sym_offset), COLUMN(period),	    COLUMN(weight),    COLUMN(transaction),
	COLUMN(data_src),      COLUMN(branch_type), COLUMN(in_tx),     COLUMN(insn_count),
	COLUMN(flags),
};

#define SITE_COLUMNS ARRAY_SIZE(site_columns)
_Static_assert(SITE_COLUMNS == SAMPLE_COLUMNS - 4, "a site lacks four columns");

/* A new branch usually comes shortly after the place to which the last new one went. */
static inline uint64_t predict(size_t column, const uint64_t *site, const uint64_t *last)
{
	bool follows_branch = last[COLUMN(to_ip)];

	switch (column) {
	case COLUMN(dso_id):
		return last[follows_branch ? COLUMN(to_dso_id) : column];
	case COLUMN(symbol_id):
		return last[follows_branch ? COLUMN(to_symbol_id) : column];
	case COLUMN(ip):
		return last[follows_branch ? COLUMN(to_ip) : column];
	case COLUMN(sym_offset):
		if (site[COLUMN(symbol_id)] != last[COLUMN(to_symbol_id)])
			return 0;
		return last[COLUMN(to_sym_offset)] + site[COLUMN(ip)] - last[COLUMN(to_ip)];
	case COLUMN(to_dso_id):
		return follows_branch ? site[COLUMN(dso_id)] : 0;
	case COLUMN(to_symbol_id):
		return follows_branch ? site[COLUMN(symbol_id)] : 0;
	case COLUMN(to_ip):
		return follows_branch ? site[COLUMN(ip)] : 0;
	case COLUMN(to_sym_offset):
		if (site[COLUMN(to_symbol_id)] != site[COLUMN(symbol_id)])
			return 0;
		return site[COLUMN(sym_offset)] + site[COLUMN(to_ip)] - site[COLUMN(ip)];
	case COLUMN(flags):
		return site[COLUMN(branch_type)];
	case COLUMN(branch_type):
	case COLUMN(insn_count):
		return 0;
	default:
		return last[column];
	}
}

static int encode_sites(const struct sample_rows *samples, struct packer *packer,
			struct stripe_summary *summary, struct key_set *keys)
{
	static const uint64_t before_first[SAMPLE_COLUMNS];
	const uint64_t *last = before_first;
	struct column_writer *stored = packer__add_columns(packer, SITE_COLUMNS,
							   samples->sites.count);

	if (!stored)
		return -ENOMEM;
	vector__for_each(site, &samples->sites) {
		const uint64_t *values = (const uint64_t *)site->values;

		/* Unrolled, each column is a constant, so choosing its prediction costs nothing. */
#pragma GCC unroll 32
		for (size_t i = 0; i < SITE_COLUMNS; i++) {
			size_t column = site_columns[i];

			column__put(&stored[i], values[column] - predict(column, values, last));
			if (values[column] == last[column] && last != before_first)
				continue;
			stripe_summary__include(summary, column, site->values[column]);
			if (index__has_column(TABLE_SAMPLES, column))
				key_set__add(keys, index__key(TABLE_SAMPLES, column,
							      site->values[column]));
		}
		last = values;
	}
	return 0;
}

static int encode_templates(const struct sample_rows *samples, struct packer *packer,
			    struct stripe_summary *summary, struct key_set *keys)
{
	struct column_writer *stored = packer__add_columns(packer, TEMPLATE_COLUMNS,
							   samples->templates.count);
	struct sample_template last = { .site = -1 };

	if (!stored)
		return -ENOMEM;
	vector__for_each(template, &samples->templates) {
		column__put(&stored[TEMPLATE_SITE], template->site - last.site - 1);
		column__put(&stored[TEMPLATE_PATH], (uint64_t) template->path - last.path);
		column__put(&stored[TEMPLATE_MARK], template->mark);
		stripe_summary__include(summary, COLUMN(call_path_id), template->path);
		key_set__add(keys, index__key(TABLE_SAMPLES, COLUMN(call_path_id), template->path));
		last = *template;
	}
	return 0;
}

static int encode_stamps(const struct sample_rows *samples, struct packer *packer,
			 struct stripe_summary *summary)
{
	struct column_writer *stored = packer__add_columns(packer, STAMP_COLUMNS,
							   samples->stamps.count);
	struct sample_stamp last = { 0 };

	if (!stored)
		return -ENOMEM;
	vector__for_each(stamp, &samples->stamps) {
		column__put(&stored[STAMP_ROW], stamp->row - last.row);
		column__put(&stored[STAMP_ID], stamp->id_less_row - last.id_less_row);
		column__put(&stored[STAMP_TIME], (uint64_t)stamp->time - last.time);
		column__put(&stored[STAMP_CYCLES], stamp->cycles);
		stripe_summary__include(summary, COLUMN(time), stamp->time);
		stripe_summary__include(summary, COLUMN(cyc_count), stamp->cycles);
		last = *stamp;
	}
	summary->low[COLUMN(id)] = samples->stamps.items[0].id_less_row;
	summary->high[COLUMN(id)] = last.id_less_row + summary->rows - 1;
	return 0;
}

static int encode_segments(const struct sample_rows *samples, struct packer *packer)
{
	struct column_writer *stored = packer__add_columns(packer, SEGMENT_COLUMNS,
							   samples->segments.count);
	struct call_segment last = { 0 };

	if (!stored)
		return -ENOMEM;
	vector__for_each(segment, &samples->segments) {
		column__put(&stored[SEGMENT_ROW], segment->row - last.row);
		column__put(&stored[SEGMENT_LAST_CALL], segment->last_call - last.last_call);
		column__put(&stored[SEGMENT_TOP_CALL], segment->top_call - last.top_call);
		column__put(&stored[SEGMENT_TIME], segment->least_time);
		last = *segment;
	}
	return 0;
}

static int encode_rows(const struct sample_rows *samples, struct packer *packer)
{
	struct column_writer *stored = packer__add_columns(packer, 1, samples->rows), column;
	struct template_span last = { 0 };

	if (!stored)
		return -ENOMEM;
	/* A local copy stays in registers. */
	column = *stored;
	vector__for_each(span, &samples->spans) {
		uint64_t length = span->row - last.row;

		/* All but the first row of the last span were as predicted. */
		column.zeros += length - !!length;
		column__put(&column, span->template - (last.template + length));
		last = *span;
	}
	column.zeros += samples->rows - last.row - 1;
	*stored = column;
	return 0;
}

int sample_stripe__encode(const struct sample_rows *samples, struct packer *packer,
			  struct stripe_summary *summary, struct key_set *keys)
{
	struct column_writer *header = packer__add_columns(packer, 1, 5);
	int err;

	if (!header)
		return -ENOMEM;
	column__put(header, samples->rows);
	column__put(header, samples->sites.count);
	column__put(header, samples->templates.count);
	column__put(header, samples->stamps.count);
	column__put(header, samples->segments.count);
	stripe_summary__start(summary, samples->rows);
	err = encode_sites(samples, packer, summary, keys);
	if (err)
		return err;
	err = encode_templates(samples, packer, summary, keys);
	if (err)
		return err;
	err = encode_stamps(samples, packer, summary);
	if (err)
		return err;
	return encode_segments(samples, packer) ?: encode_rows(samples, packer);
}

/* A stripe on its way to being decoded. The arrays are the stripe's. */
struct decoder {
	struct stripe *stripe;
	struct sample_marks *marks;
	struct unpacker *unpacker;
	uint64_t sites, templates, stamps; /* how many there are of each */
	uint32_t *site_of_template;
	uint32_t *site_of_row, *template_of_row, *stamp_of_row;
};

/* Gives @column an array of @count values, and returns that. NULL when out of memory. */
static int64_t *add_column(struct stripe *stripe, size_t column, size_t count,
			   const uint32_t *positions)
{
	int64_t *values = stripe__alloc(stripe, count, sizeof(*values));

	stripe->columns[column] = (struct stripe_column){ .values = values,
							  .positions = positions };
	return values;
}

static int decode_sites(struct decoder *decoder)
{
	struct column_reader *stored = unpacker__take_columns(decoder->unpacker, SITE_COLUMNS);
	uint64_t pair[2][SAMPLE_COLUMNS] = { 0 }; /* this site and the last, in turns */
	int64_t *values[SITE_COLUMNS];

	for (size_t i = 0; i < SITE_COLUMNS; i++) {
		values[i] = add_column(decoder->stripe, site_columns[i], decoder->sites,
				       decoder->site_of_row);
		if (!values[i])
			return -ENOMEM;
	}
	for (size_t number = 0; number < decoder->sites; number++) {
		uint64_t *site = pair[number % 2];
		const uint64_t *last = pair[1 - number % 2];

#pragma GCC unroll 32
		for (size_t i = 0; i < SITE_COLUMNS; i++) {
			size_t column = site_columns[i];

			site[column] = column__get(&stored[i]) + predict(column, site, last);
			values[i][number] = (int64_t)site[column];
		}
	}
	return 0;
}

static int decode_templates(struct decoder *decoder)
{
	struct column_reader *stored = unpacker__take_columns(decoder->unpacker, TEMPLATE_COLUMNS);
	int64_t *paths = add_column(decoder->stripe, COLUMN(call_path_id), decoder->templates,
				    decoder->template_of_row);
	uint8_t *marks = stripe__alloc(decoder->stripe, decoder->templates, sizeof(*marks));
	uint64_t site = -1, path = 0;

	if (!paths || !marks)
		return -ENOMEM;
	decoder->marks->of_template = marks;
	decoder->marks->site_of_template = decoder->site_of_template;
	decoder->marks->template_count = decoder->templates;
	for (size_t number = 0; number < decoder->templates; number++) {
		uint64_t mark = column__get(&stored[TEMPLATE_MARK]);

		site += column__get(&stored[TEMPLATE_SITE]) + 1;
		path += column__get(&stored[TEMPLATE_PATH]);
		if (site >= decoder->sites || mark >= ROW_MARK_LIMIT)
			return -EBADMSG;
		decoder->site_of_template[number] = site;
		marks[number] = mark;
		paths[number] = (int64_t)path;
	}
	return 0;
}

static int decode_stamps(struct decoder *decoder)
{
	struct column_reader *stored = unpacker__take_columns(decoder->unpacker, STAMP_COLUMNS);
	struct stripe *stripe = decoder->stripe;
	uint32_t *positions = decoder->stamp_of_row;
	int64_t *ids = add_column(stripe, COLUMN(id), decoder->stamps, positions);
	int64_t *times = add_column(stripe, COLUMN(time), decoder->stamps, positions);
	int64_t *cycles = add_column(stripe, COLUMN(cyc_count), decoder->stamps, positions);
	uint64_t row = 0, id = 0, time = 0;

	if (!ids || !times || !cycles)
		return -ENOMEM;
	stripe->columns[COLUMN(id)].adds_row = true;
	if (column__get(&stored[STAMP_ROW]))
		return -EBADMSG;
	for (size_t number = 0; number < decoder->stamps; number++) {
		uint64_t left = stripe->rows - row, skipped_ids = column__get(&stored[STAMP_ID]);
		uint64_t length = number + 1 < decoder->stamps ? column__get(&stored[STAMP_ROW]) :
								 left;

		/* The second test keeps the ids ascending, and far from overflowing. */
		if (!length || length > left || skipped_ids > INT64_MAX / 2 - id)
			return -EBADMSG;
		id += skipped_ids;
		time += column__get(&stored[STAMP_TIME]);
		ids[number] = (int64_t)id;
		times[number] = (int64_t)time;
		cycles[number] = (int64_t)column__get(&stored[STAMP_CYCLES]);
		while (length--)
			positions[row++] = number;
	}
	return 0;
}

static int decode_segments(struct decoder *decoder)
{
	struct column_reader *stored = unpacker__take_columns(decoder->unpacker, SEGMENT_COLUMNS);
	size_t count = decoder->marks->segment_count;
	struct call_segment *segments = stripe__alloc(decoder->stripe, count, sizeof(*segments));
	uint64_t row = 0, last_call = 0, top_call = 0;

	if (!segments)
		return -ENOMEM;
	decoder->marks->segments = segments;
	for (size_t i = 0; i < count; i++) {
		uint64_t skipped_rows = column__get(&stored[SEGMENT_ROW]);

		if (skipped_rows >= decoder->stripe->rows - row)
			return -EBADMSG;
		row += skipped_rows;
		last_call += column__get(&stored[SEGMENT_LAST_CALL]);
		top_call += column__get(&stored[SEGMENT_TOP_CALL]);
		segments[i] = (struct call_segment){ (int64_t)row, (int64_t)last_call,
						     (int64_t)top_call,
						     (int64_t)column__get(&stored[SEGMENT_TIME]) };
	}
	return 0;
}

static int decode_rows(struct decoder *decoder)
{
	struct column_reader *stored = unpacker__take_columns(decoder->unpacker, 1);
	uint32_t *templates = decoder->template_of_row, *sites = decoder->site_of_row;
	const uint32_t *site_of_template = decoder->site_of_template;
	size_t left = decoder->stripe->rows;
	uint64_t number = 0;

	/* Each turn takes one span of consecutive templates. */
	while (left) {
		uint64_t length;

		number += column__get(stored);
		length = 1 + column__skip_zeros(stored, left - 1);
		if (number >= decoder->templates || length > decoder->templates - number)
			return -EBADMSG;
		for (left -= length; length; length--) {
			*sites++ = site_of_template[number];
			*templates++ = number++;
		}
	}
	return 0;
}

int sample_stripe__decode(struct stripe *stripe, struct sample_marks *marks,
			  struct unpacker *unpacker)
{
	struct column_reader *header = unpacker__take_columns(unpacker, 1);
	struct decoder decoder = { .stripe = stripe, .marks = marks, .unpacker = unpacker };
	int err;

	stripe->rows = column__get(header);
	decoder.sites = column__get(header);
	decoder.templates = column__get(header);
	decoder.stamps = column__get(header);
	marks->segment_count = column__get(header);
	if (stripe->rows > MAX_STRIPE_SAMPLES || marks->segment_count > stripe->rows ||
	    decoder.sites > MAX_STRIPE_SITES || decoder.templates > MAX_STRIPE_TEMPLATES ||
	    !decoder.stamps || decoder.stamps > stripe->rows)
		return -EBADMSG;
	decoder.site_of_template = stripe__alloc(stripe, decoder.templates, sizeof(uint32_t));
	decoder.site_of_row = stripe__alloc(stripe, stripe->rows, sizeof(uint32_t));
	decoder.template_of_row = stripe__alloc(stripe, stripe->rows, sizeof(uint32_t));
	decoder.stamp_of_row = stripe__alloc(stripe, stripe->rows, sizeof(uint32_t));
	if (!decoder.site_of_template || !decoder.site_of_row || !decoder.template_of_row ||
	    !decoder.stamp_of_row)
		return -ENOMEM;
	err = decode_sites(&decoder) ?: decode_templates(&decoder);
	if (err)
		return err;
	err = decode_stamps(&decoder) ?: decode_segments(&decoder);
	if (err)
		return err;
	marks->template_of_row = decoder.template_of_row;
	return decode_rows(&decoder) ?: unpacker__check(unpacker);
}

void sample_rows__free(struct sample_rows *samples)
{
	vector__free(&samples->sites);
	vector__free(&samples->templates);
	vector__free(&samples->stamps);
	vector__free(&samples->spans);
	vector__free(&samples->segments);
}
