// SPDX-License-Identifier: GPL-2.0-or-later
/* The tables of lines, inlined copies, blocks and folded names. */
#include "base/interrupt.h"
#include "export/exporter.h"
#include "export/inline_path_rows.h"
#include "source/function_lines.h"

#define SOURCE_VALUES(source) \
	TEXT((source).file), (source).file ? INTEGER((source).line) : TEXT(NULL)

/* One function's lists, and what turns their numbers into ids. */
struct function_rows {
	struct exporter *exporter;
	struct function_lines lists;
	struct inline_path_rows paths;
	const struct symbol *function; /* NULL for code that is not mapped */
	int64_t symbol_id;
	int64_t inlines_before, lines_before; /* the last ids of the functions before it */
};

void source_rows__add_sample(struct exporter *exporter, const struct sample *sample)
{
	struct activity *activity = &exporter->activity;
	int err;

	/* The periods in the totals are those of one event, and an earlier one takes over. */
	if (exporter->activity_event != sample->event)
		activity__free(activity);
	exporter->activity_event = sample->event;
	err = activity__add_period(activity, sample->at, NULL, sample->period);
	for (size_t i = 1; !err && i < sample->chain_size; i++) {
		struct location site = sample->chain[i].location;
		struct symbol *callee = sample->chain[i - 1].location.symbol;

		/* A return address may belong to the next line or copy. */
		if (site.offset)
			site.offset--;
		if (callee)
			err = activity__add_period(activity, site, callee, sample->period);
	}
	rows__fail(exporter, err);
}

static int64_t inline_id(const struct function_rows *rows, uint32_t copy)
{
	return copy ? rows->inlines_before + copy : 0;
}

static void send_inlines(struct exporter *exporter, const struct function_rows *rows)
{
	vector__for_each(counted, &rows->lists.copies) {
		const struct inlined_copy *copy = counted->copy;
		int64_t id = NEXT_ID(exporter, TABLE_INLINES);

		SEND_ROW(exporter, TABLE_INLINES, INTEGER(id),
			 INTEGER(inline_id(rows, counted->parent)), INTEGER(rows->symbol_id),
			 TEXT(copy->qualified_name), SOURCE_VALUES(copy->call),
			 SOURCE_VALUES(copy->definition), INTEGER(counted->self.insns),
			 INTEGER(counted->total.insns), INTEGER(counted->self.period),
			 INTEGER(counted->total.period));
	}
	vector__for_each(call, &rows->lists.calls) {
		int64_t callee_id = entities__symbol(exporter, call->callee);
		int64_t id = NEXT_ID(exporter, TABLE_INLINE_CALLS);

		SEND_ROW(exporter, TABLE_INLINE_CALLS, INTEGER(id), INTEGER(rows->symbol_id),
			 INTEGER(inline_id(rows, call->copy)), INTEGER(callee_id),
			 INTEGER(call->calls), INTEGER(call->period));
	}
}

static void send_lines(struct exporter *exporter, const struct function_rows *rows)
{
	vector__for_each(line, &rows->lists.lines) {
		int64_t id = NEXT_ID(exporter, TABLE_LINES);

		SEND_ROW(exporter, TABLE_LINES, INTEGER(id), INTEGER(rows->symbol_id),
			 INTEGER(inline_id(rows, line->copy)), SOURCE_VALUES(line->source),
			 line->source.file ? INTEGER(line->executions) : TEXT(NULL),
			 INTEGER(line->cost.insns), INTEGER(line->cost.period));
	}
}

static void send_blocks(struct exporter *exporter, const struct function_rows *rows)
{
	vector__for_each(block, &rows->lists.blocks) {
		int64_t id = NEXT_ID(exporter, TABLE_BLOCKS);
		uint8_t bytes[COUNTED_BLOCK_SIZE_MAX];
		size_t size = symbol__read_code(rows->function, block->address, bytes, block->size);
		struct value code = { .type = size ? VALUE_BLOB : VALUE_NULL,
				      .blob = { bytes, size } };

		SEND_ROW(exporter, TABLE_BLOCKS, INTEGER(id),
			 INTEGER(rows->lines_before + block->line), INTEGER(block->address),
			 INTEGER(block->insns), INTEGER(block->executions),
			 block->is_conditional ? INTEGER(block->taken) : TEXT(NULL),
			 INTEGER(block->period), code);
	}
}

static int send_folded_name(void *context, const char *name)
{
	const struct function_rows *rows = context;
	int64_t id = NEXT_ID(rows->exporter, TABLE_FOLDED_NAMES);

	SEND_ROW(rows->exporter, TABLE_FOLDED_NAMES, INTEGER(id), INTEGER(rows->symbol_id),
		 TEXT(name));
	return rows->exporter->err;
}

static void send_function(struct exporter *exporter, struct function_rows *rows,
			  const struct callees *callees, const struct total *total)
{
	rows__fail(exporter, function_lines__compute(&rows->lists, callees, total));
	if (exporter->err)
		return;
	rows->function = total->function;
	rows->symbol_id = entities__symbol(exporter, total->function);
	rows->inlines_before = exporter->last_id[TABLE_INLINES];
	rows->lines_before = exporter->last_id[TABLE_LINES];
	send_inlines(exporter, rows);
	if (rows->lists.copies.count)
		inline_path_rows__send(&rows->paths, exporter, rows->function, &rows->lists,
				       rows->inlines_before);
	send_lines(exporter, rows);
	send_blocks(exporter, rows);
	if (total->function)
		rows__fail(exporter, symbol__folded_names(total->function, send_folded_name, rows));
}

static int add_executed_code(struct exporter *exporter)
{
	const struct executed *executed = session__executed(exporter->session);
	int err = 0;

	for (size_t i = 0; !err && i < executed->ranges.count; i++) {
		const struct executed_range *range = executed->ranges.items[i];
		struct active_range active = { range->start, range->size,   range->branch_length,
					       range->flags, range->target, range->count };

		err = activity__add_range(&exporter->activity, &active);
	}
	return err;
}

void source_rows__send(struct exporter *exporter, const struct totals *totals)
{
	struct function_rows rows = { .exporter = exporter };
	struct callees callees;

	rows__fail(exporter, add_executed_code(exporter));
	rows__fail(exporter, inline_path_rows__init(&rows.paths, exporter->tree, totals));
	activity__sort(&exporter->activity);
	rows__fail(exporter, callees__init(&callees, &exporter->activity, totals));
	for (size_t i = 0; i < totals->functions.count && !exporter->err; i++) {
		rows__fail(exporter, interrupted() ? -EINTR : 0);
		send_function(exporter, &rows, &callees, totals->functions.items[i]);
	}
	vector__for_each(function, &exporter->activity.order)
		if (!exporter->err && callees__is_borrowed_code(&callees, *function))
			send_function(exporter, &rows, &callees,
				      &(struct total){ .function = *function });
	function_lines__free(&rows.lists);
	inline_path_rows__free(&rows.paths);
	callees__free(&callees);
}
