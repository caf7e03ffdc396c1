// SPDX-License-Identifier: GPL-2.0-or-later
#include <assert.h>

#include "export/exporter.h"

int rows__init(struct exporter *exporter)
{
	static const enum table_id tables[BATCH_KINDS] = {
		[BATCH_CALL_PATHS] = TABLE_CALL_PATHS,
		[BATCH_SAMPLES] = TABLE_SAMPLES,
		[BATCH_CALLS] = TABLE_CALLS,
		[BATCH_BRANCH_STACKS] = TABLE_BRANCH_STACKS,
		[BATCH_PATH_TOTALS] = TABLE_CALL_PATH_TOTALS,
	};

	for (int kind = 0; kind < BATCH_KINDS; kind++) {
		struct batch *batch = &exporter->batches[kind];

		batch->table = tables[kind];
		batch->arity = schema__table(batch->table)->arity;
		assert(schema__table(batch->table)->bulk);
		batch->limit = exporter->sink->unbatched ? 1 : BATCH_ROWS;
		batch->own_rows = calloc(batch->limit * batch->arity, sizeof(*batch->rows));
		batch->rows = batch->own_rows;
		if (!batch->rows)
			return -ENOMEM;
	}
	return 0;
}

void rows__free(struct exporter *exporter)
{
	for (int kind = 0; kind < BATCH_KINDS; kind++)
		free(exporter->batches[kind].own_rows);
}

void rows__fail(struct exporter *exporter, int err)
{
	if (!exporter->err)
		exporter->err = err;
}

void rows__send(struct exporter *exporter, enum table_id table, const struct value *values,
		size_t count)
{
	assert(count == schema__table(table)->arity);
	if (!exporter->err)
		exporter->err = exporter->sink->row(exporter->sink, table, values, count);
}

static int send_batch(struct row_sink *sink, struct batch *batch)
{
	int err = sink->batch(sink, batch->table, batch->rows, batch->count);
	size_t size = batch->limit * batch->arity * sizeof(*batch->rows);

	if (sink->batch_memory)
		batch->rows = sink->batch_memory(sink, batch->table, size) ?: batch->own_rows;
	return err;
}

void rows__flush(struct exporter *exporter, enum batch_kind last)
{
	for (struct batch *batch = exporter->batches; batch <= exporter->batches + last; batch++) {
		if (batch->count && !exporter->err)
			exporter->err = send_batch(exporter->sink, batch);
		batch->count = 0;
	}
}
