// SPDX-License-Identifier: GPL-2.0-or-later
/* Synth events, tracepoint fields, transactions, branch stacks and markers. */
#include <string.h>

#include "decode/tracepoint/tracepoint.h"
#include "export/exporter.h"

static void send_synth_row(struct exporter *exporter, const struct sample *sample)
{
	struct value id = INTEGER(sample->id);
	struct synth_raw raw = { 0 };
	uint32_t ratio, nominal_ratio;

	memcpy(&raw, sample->fields->raw, min(sample->fields->raw_size, sizeof(raw)));
	switch (sample->event->attr.config) {
	case SYNTH_PTWRITE:
		SEND_ROW(exporter, TABLE_PTWRITE, id, INTEGER(raw.payload), INTEGER(raw.flags & 1));
		break;
	case SYNTH_MWAIT:
		SEND_ROW(exporter, TABLE_MWAIT, id, INTEGER(raw.payload & 0xff),
			 INTEGER(raw.payload >> 32 & 3));
		break;
	case SYNTH_PWRE:
		SEND_ROW(exporter, TABLE_PWRE, id, INTEGER(raw.payload >> 12 & 0xf),
			 INTEGER(raw.payload >> 8 & 0xf), INTEGER(raw.payload >> 7 & 1));
		break;
	case SYNTH_EXSTOP:
		SEND_ROW(exporter, TABLE_EXSTOP, id, INTEGER(raw.flags & 1));
		break;
	case SYNTH_PWRX:
		SEND_ROW(exporter, TABLE_PWRX, id, INTEGER(raw.payload & 0xf),
			 INTEGER(raw.payload >> 4 & 0xf), INTEGER(raw.payload >> 8 & 0xf));
		break;
	case SYNTH_CBR:
		ratio = raw.flags & 0xff;
		nominal_ratio = raw.flags >> 16 & 0xff;
		SEND_ROW(exporter, TABLE_CBR, id, INTEGER(ratio),
			 INTEGER(((uint32_t)raw.payload + 500ULL) / 1000),
			 INTEGER(nominal_ratio ? (ratio * 1000 / nominal_ratio + 5) / 10 : 0));
		break;
	default:
		break;
	}
}

static void send_synth(struct exporter *exporter, const struct sample *sample)
{
	struct row_sink *sink = exporter->sink;

	rows__flush(exporter, BATCH_SAMPLES);
	if (!sink->synth)
		send_synth_row(exporter, sample);
	else if (!exporter->err)
		exporter->err = sink->synth(sink, sample->id, sample->event->attr.config,
					    sample->fields->raw, sample->fields->raw_size);
}

static void send_tracepoint_fields(struct exporter *exporter, const struct sample *sample)
{
	const struct tracepoint *tracepoint = sample->tracepoint;
	const struct value *values;

	rows__fail(exporter, tracepoint__decode(tracepoint, sample->fields->raw,
						sample->fields->raw_size, &values));
	for (size_t i = 0; !exporter->err && i < tracepoint->field_count; i++) {
		int64_t id;

		if (tracepoint->fields[i].common)
			continue;
		id = NEXT_ID(exporter, TABLE_TRACEPOINT_FIELDS);
		SEND_ROW(exporter, TABLE_TRACEPOINT_FIELDS, INTEGER(id), INTEGER(sample->id),
			 TEXT(tracepoint->fields[i].name), values[i]);
	}
}

static void send_branch_stack(struct exporter *exporter, const struct sample *sample)
{
	for (size_t i = 0; i < sample->fields->branch_stack_size; i++) {
		const struct perf_branch_entry *entry = &sample->fields->branch_stack[i];
		struct location from = thread__resolve(sample->thread, ADDRESS_ANY, entry->from,
						       NULL);
		struct location to = thread__resolve(sample->thread, ADDRESS_ANY, entry->to, NULL);
		int64_t from_symbol = entities__symbol(exporter, from.symbol);
		int64_t to_symbol = entities__symbol(exporter, to.symbol);
		uint64_t flags = entry->mispred | entry->predicted << 1 | entry->in_tx << 2 |
				 entry->abort << 3 | entry->type << 4;
		uint64_t row[] = { NEXT_ID(exporter, TABLE_BRANCH_STACKS),
				   sample->id,
				   i,
				   entry->from,
				   from_symbol,
				   from.offset,
				   entry->to,
				   to_symbol,
				   to.offset,
				   flags,
				   entry->cycles };

		memcpy(rows__next(exporter, BATCH_BRANCH_STACKS), row, sizeof(row));
		rows__commit(exporter, BATCH_BRANCH_STACKS);
	}
}

void sample_details__send(struct exporter *exporter, const struct sample *sample)
{
	const struct sample_fields *fields = sample->fields;

	if (sample->event->attr.type == PERF_TYPE_SYNTH && fields->raw)
		send_synth(exporter, sample);
	if (sample->tracepoint && fields->raw)
		send_tracepoint_fields(exporter, sample);
	if (fields->transaction)
		SEND_ROW(exporter, TABLE_TRANSACTIONS, INTEGER(sample->id), INTEGER(fields->weight),
			 INTEGER(fields->transaction));
	send_branch_stack(exporter, sample);
}

/* Where the counter's value at the thread's previous marker is kept; 0 before the first. */
static uint64_t *previous_value(struct exporter *exporter, int64_t thread_id, const char *counter)
{
	uint64_t name = hash__bytes(counter, strlen(counter));

	return hash__find_or_add(&exporter->marker_values, thread_id, name, &exporter->memory,
				 sizeof(uint64_t));
}

void sample_details__send_marker(struct exporter *exporter, const struct sample *sample,
				 const struct marker *marker)
{
	int64_t thread_id = entities__thread(exporter, sample->thread).thread_id;

	/* A marker without counters still gets a row. */
	for (size_t i = 0; i < max(marker->counter_count, 1); i++) {
		struct named_value counter = { 0 };
		struct value delta = { 0 };
		int64_t id = NEXT_ID(exporter, TABLE_MARKERS);

		if (marker->counter_count) {
			uint64_t *previous;

			counter = marker->counters[i];
			previous = previous_value(exporter, thread_id, counter.name);
			if (!previous) {
				rows__fail(exporter, -ENOMEM);
				return;
			}
			delta = INTEGER(counter.value.integer - *previous);
			*previous = counter.value.integer;
		}
		SEND_ROW(exporter, TABLE_MARKERS, INTEGER(id), INTEGER(sample->id),
			 INTEGER(thread_id), INTEGER(sample->time), TEXT(marker->text),
			 TEXT(counter.name), counter.value, delta);
	}
}
