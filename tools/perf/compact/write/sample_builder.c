// SPDX-License-Identifier: GPL-2.0-or-later
#include "compact/write/sample_builder.h"

#include <assert.h>
#include <errno.h>
#include <string.h>

#include "base/hash.h"

int sample_builder__start(struct sample_builder *builder)
{
	struct sample_rows *samples = &builder->samples;

	samples->sites.count = samples->templates.count = 0;
	samples->stamps.count = samples->rows = samples->spans.count = samples->segments.count = 0;
	samples->implied = (struct implied_bounds){ 0 };
	while (builder->used_count)
		*builder->used_slots[--builder->used_count] = 0;
	builder->generation++;
	return vector__reserve(&samples->spans, MAX_STRIPE_SAMPLES);
}

/* It leaves out the columns that nearly always follow from those that it takes. */
static uint64_t hash_site(const struct sample_row *row)
{
	uint64_t branch = hash__mix(row->ip, row->to_ip);
	uint64_t origin = hash__mix(row->thread_id ^ (uint64_t)row->evsel_id << 32,
				    row->cpu ^ (uint64_t)row->comm_id << 32);
	uint64_t cost = hash__mix(row->insn_count ^ (uint64_t)row->flags << 32, row->period);
	uint64_t detail = hash__mix(row->weight ^ (uint64_t)row->symbol_id << 32,
				    row->data_src ^ row->transaction);

	return hash__mix(hash__mix(branch, origin), hash__mix(cost, detail));
}

static int sample_builder__site(struct sample_builder *builder, const struct sample_row *row)
{
	struct sample_rows *samples = &builder->samples;
	struct sample_site site;

	memcpy(site.values, row, sizeof(site.values));
	site.values[SAMPLE_COLUMN(id)] = site.values[SAMPLE_COLUMN(time)] = 0;
	site.values[SAMPLE_COLUMN(cyc_count)] = site.values[SAMPLE_COLUMN(call_path_id)] = 0;
	for (uint64_t at = hash_site(row);; at++) {
		uint32_t *slot = &builder->site_slots[at % SITE_SLOTS];

		if (!*slot) {
			if (vector__push(&samples->sites, site))
				return -ENOMEM;
			builder->used_slots[builder->used_count++] = slot;
			*slot = samples->sites.count;
			return (int)*slot - 1;
		}
		if (!memcmp(&samples->sites.items[*slot - 1], &site, sizeof(site)))
			return (int)*slot - 1;
	}
}

int sample_builder__template(struct sample_builder *builder, const struct sample_row *row,
			     uint8_t mark)
{
	struct sample_rows *samples = &builder->samples;
	struct sample_template wanted = { sample_builder__site(builder, row), row->call_path_id,
					  mark };

	if (wanted.site < 0)
		return -ENOMEM;
	for (uint64_t at = hash__mix(wanted.site << 4 | mark, wanted.path);; at++) {
		uint32_t *slot = &builder->template_slots[at % TEMPLATE_SLOTS];

		if (!*slot) {
			if (vector__push(&samples->templates, wanted))
				return -ENOMEM;
			builder->used_slots[builder->used_count++] = slot;
			*slot = samples->templates.count;
			return (int)*slot - 1;
		}
		if (!memcmp(&samples->templates.items[*slot - 1], &wanted, sizeof(wanted)))
			return (int)*slot - 1;
	}
}

int sample_builder__add(struct sample_builder *builder, const struct sample_row *row)
{
	struct sample_rows *samples = &builder->samples;
	int64_t position = (int64_t)samples->rows;
	struct sample_stamp stamp = { position, row->id - position, row->time, row->cyc_count };
	int number, err;

	assert(sample_builder__has_room(builder, 1));
	err = sample_builder__stamp(builder, &stamp);
	if (err)
		return err;
	number = sample_builder__template(builder, row, 0);
	if (number < 0)
		return number;
	samples->spans.items[samples->spans.count++] = (struct template_span){ samples->rows++,
									       number };
	return 0;
}
