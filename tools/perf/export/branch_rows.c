// SPDX-License-Identifier: GPL-2.0-or-later
/* The rows of a batch of branches. Most columns depend only on the edge, and are kept with it. */
#include <string.h>

#include "export/exporter.h"

/* The columns from @first to @last, which are neighbours in both structures. */
#define COPY_COLUMNS(row, from, first, last)                                \
	memcpy((int64_t *)(row) + SAMPLE_COLUMN(first),                     \
	       (const char *)(from) + offsetof(__typeof__(*(from)), first), \
	       (SAMPLE_COLUMN(last) + 1 - SAMPLE_COLUMN(first)) * sizeof(int64_t))

static void describe_edge(struct exporter *exporter, struct step step, struct edge_columns *columns)
{
	const struct branch *branch = &edge_table__edge(exporter->edges.table, step.edge)->branch;
	struct symbol_ids at, to;

	/* In the order in which a single sample numbers them. */
	at = entities__symbol_and_dso(exporter, branch->source.symbol);
	entities__path_by_id(exporter, step.path);
	to = entities__symbol_and_dso(exporter, branch->target.symbol);
	*columns = (struct edge_columns){
		.dso_id = at.dso_id,
		.symbol_id = at.symbol_id,
		.sym_offset = (int64_t)branch->source.offset,
		.ip = (int64_t)branch->from,
		.to_dso_id = to.dso_id,
		.to_symbol_id = to.symbol_id,
		.to_sym_offset = (int64_t)branch->target.offset,
		.to_ip = (int64_t)branch->to,
		.insn_count = branch->insns,
		.flags = branch->flags,
	};
}

/* Fills in the columns that come from the step, but for its id, time and cycles. */
static inline void fill_step(struct exporter *exporter, struct step step, struct sample_row *row)
{
	struct edge_columns *columns = &exporter->edges.columns.items[step.edge];

	step.path = exporter->with_chains ? step.path : 0;
	if (unlikely(!columns->flags))
		describe_edge(exporter, step, columns);
	COPY_COLUMNS(row, columns, dso_id, ip);
	COPY_COLUMNS(row, columns, to_dso_id, to_ip);
	row->branch_type = columns->flags & BRANCH_TYPE_MASK;
	row->in_tx = !!(columns->flags & BRANCH_IN_TX);
	row->call_path_id = entities__path_by_id(exporter, step.path);
	row->insn_count = columns->insn_count;
	row->flags = columns->flags;
}

/* Fills in the columns that all the rows of a batch share. */
static inline void fill_origin(const struct sample_origin *origin, int32_t cpu,
			       struct sample_row *row)
{
	row->evsel_id = origin->evsel_id;
	row->machine_id = origin->machine_id;
	row->thread_id = origin->thread_id;
	row->comm_id = origin->comm_id;
	row->cpu = cpu;
	row->period = 1;
	row->weight = row->transaction = row->data_src = 0;
	row->event_id = row->stream_id = row->ins_lat = 0;
}

static inline void copy_origin(struct sample_row *row, const struct sample_row *common)
{
	COPY_COLUMNS(row, common, evsel_id, comm_id);
	COPY_COLUMNS(row, common, cpu, cpu);
	COPY_COLUMNS(row, common, period, data_src);
	COPY_COLUMNS(row, common, event_id, ins_lat);
}

void branch_rows__fill(const struct branch_rows *rows, struct step step, struct sample_row *row)
{
	step.edge = step__edge(step);
	fill_origin(&rows->exporter->origin, rows->cpu, row);
	fill_step(rows->exporter, step, row);
}

static int reserve_columns(struct edge_cache *cache, const struct branch_batch *batch)
{
	size_t known;

	if (cache->epoch != batch->edges->epoch)
		cache->columns.count = 0;
	cache->table = batch->edges;
	cache->epoch = batch->edges->epoch;
	known = cache->columns.count;
	if (batch->edge_count <= known)
		return 0;
	if (vector__reserve(&cache->columns, batch->edge_count))
		return -ENOMEM;
	memset(cache->columns.items + known, 0,
	       (batch->edge_count - known) * sizeof(*cache->columns.items));
	cache->columns.count = batch->edge_count;
	return 0;
}

static uint64_t number_origin(struct exporter *exporter, int32_t cpu)
{
	const struct sample_origin *origin = &exporter->origin;
	struct hash *numbers = &exporter->edges.origins;
	uint64_t *number = hash__find_or_add(numbers, origin->thread_id << 32 | origin->comm_id,
					     origin->evsel_id << 32 | (uint32_t)cpu,
					     &exporter->memory, sizeof(*number));

	if (!number) {
		rows__fail(exporter, -ENOMEM);
		return 0;
	}
	if (!*number)
		*number = numbers->count;
	return *number;
}

static void send_whole(struct exporter *exporter, const struct branch_batch *batch)
{
	struct branch_rows rows;

	entities__use_origin(exporter, batch->event, batch->thread);
	rows = (struct branch_rows){
		.first_id = (int64_t)batch->first_id,
		.steps = batch->steps.steps,
		.count = batch->steps.count,
		.ticks = batch->steps.ticks,
		.tick_count = batch->steps.tick_count,
		.segments = batch->steps.segments,
		.segment_count = batch->steps.segment_count,
		.origin = number_origin(exporter, batch->cpu),
		.edge_epoch = batch->edges->epoch,
		.exporter = exporter,
		.cpu = batch->cpu,
	};
	rows__flush(exporter, BATCH_SAMPLES);
	if (!exporter->err)
		rows__fail(exporter, exporter->sink->branches(exporter->sink, &rows));
}

/* Appends @count rows, for which the batch of samples has room. @common has the first's id. */
static void add_rows(struct exporter *exporter, const struct step *steps, size_t count,
		     struct sample_row common)
{
	struct sample_row *row = rows__next(exporter, BATCH_SAMPLES);

	for (size_t i = 0; i < count; i++, row++) {
		row->id = common.id + (int64_t)i;
		row->time = common.time;
		row->cyc_count = i ? 0 : common.cyc_count;
		copy_origin(row, &common);
		fill_step(exporter, steps[i], row);
	}
	exporter->batches[BATCH_SAMPLES].count += count - 1;
	rows__commit(exporter, BATCH_SAMPLES);
}

/* The steps from that of @tick up to @end, which all have its time. */
static void send_steps(struct exporter *exporter, const struct branch_batch *batch,
		       const struct tick *tick, size_t end)
{
	const struct batch *samples = &exporter->batches[BATCH_SAMPLES];
	const struct step *steps = batch->steps.steps;
	struct sample_row common = { .time = (int64_t)tick->time };
	bool by_path = exporter->filter.options->under;

	if (exporter->filter.narrows &&
	    !filter__keeps_branches(exporter, batch->thread, tick->time))
		return;
	for (size_t i = tick->index, count; i < end; i += count) {
		count = by_path ? 1 : min(end - i, samples->limit - samples->count);
		if (by_path && !filter__keeps_path(exporter, steps[i].path))
			continue;
		entities__use_origin(exporter, batch->event, batch->thread);
		fill_origin(&exporter->origin, batch->cpu, &common);
		common.id = (int64_t)(batch->first_id + i);
		common.cyc_count = i == tick->index ? tick->cycles : 0;
		add_rows(exporter, steps + i, count, common);
	}
}

void branch_rows__send(struct exporter *exporter, const struct branch_batch *batch)
{
	const struct step_batch *steps = &batch->steps;

	if (!steps->count)
		return;
	if (exporter->filter.options->no_samples) {
		filter__keeps_branches(exporter, batch->thread, 0);
		return;
	}
	rows__fail(exporter, reserve_columns(&exporter->edges, batch));
	if (exporter->err)
		return;
	if (exporter->sink->branches && !exporter->filter.narrows) {
		send_whole(exporter, batch);
		return;
	}
	for (size_t i = 0; i < steps->tick_count; i++)
		send_steps(exporter, batch, &steps->ticks[i],
			   i + 1 < steps->tick_count ? steps->ticks[i + 1].index : steps->count);
}
