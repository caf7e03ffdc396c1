// SPDX-License-Identifier: GPL-2.0-or-later
/* The tables that can be made only at the end: totals, maps, the crash and trace_info. */
#include <string.h>

#include "abi/notes.h"
#include "base/install.h"
#include "base/interrupt.h"
#include "calls/totals.h"
#include "export/exporter.h"
#include "source/source_file.h"

/* A database of totals alone keeps at most this many call paths: the costliest. */
#define MAX_PATHS_IN_TOTALS 50000

#define COST_VALUES(cost)                                                      \
	INTEGER((cost).branches), INTEGER((cost).insns), INTEGER((cost).time), \
		INTEGER((cost).period)

/* The least weight that no more than MAX_PATHS_IN_TOTALS paths reach. */
static uint64_t least_kept_weight(const struct totals *totals, size_t count)
{
	uint64_t low = 0, high = cost__weight(&totals->paths[0]);

	while (low < high) {
		uint64_t middle = low + (high - low) / 2;
		size_t kept = 0;

		for (size_t i = 0; i < count; i++)
			kept += cost__weight(&totals->paths[i]) >= middle;
		if (kept <= MAX_PATHS_IN_TOTALS)
			high = middle;
		else
			low = middle + 1;
	}
	return low;
}

/* Of the paths that weigh at least @least. */
static void send_event_totals(struct exporter *exporter, const struct totals *totals,
			      uint64_t least)
{
	vector__for_each(each, &exporter->tree->event_costs) {
		const struct event_cost *cost = *each;
		int64_t id, event_id;

		if (cost__weight(&totals->paths[cost->path->id - 1]) < least)
			continue;
		event_id = entities__event(exporter, cost->event);
		id = NEXT_ID(exporter, TABLE_EVENT_TOTALS);
		SEND_ROW(exporter, TABLE_EVENT_TOTALS, INTEGER(id), INTEGER(event_id),
			 INTEGER(cost->path->id), INTEGER(cost->samples), INTEGER(cost->period));
	}
}

static void send_paths(struct exporter *exporter, struct totals *totals)
{
	const struct export_filter *filter = exporter->filter.options;
	size_t count = exporter->tree->paths.count;
	bool totals_only = filter->no_samples && filter->no_calls;
	/* A path that is cheap in the first event may be the costliest in another. */
	bool trims = totals_only && !exporter->tree->has_other_events;
	uint64_t least = trims ? least_kept_weight(totals, count) : 0;

	totals->least_kept_weight = least;
	for (size_t i = 0; i < count; i++) {
		const struct call_path *path = exporter->tree->paths.items[i];
		const struct cost *self = &path->self, *total = &totals->paths[i];
		uint64_t row[] = { path->id,	path->calls,  self->branches,  self->insns,
				   self->time,	self->period, total->branches, total->insns,
				   total->time, total->period };

		if (cost__weight(total) < least &&
		    !hash__find(&exporter->needed_paths, path->id, 0)) {
			exporter->paths_left_out++;
			continue;
		}
		if (path->id > (uint64_t)exporter->last_id[TABLE_CALL_PATHS])
			entities__send_path(exporter, path);
		memcpy(rows__next(exporter, BATCH_PATH_TOTALS), row, sizeof(row));
		rows__commit(exporter, BATCH_PATH_TOTALS);
	}
	rows__flush(exporter, BATCH_PATH_TOTALS);
	send_event_totals(exporter, totals, least);
}

static struct value line_value(struct source_line source)
{
	return source.file ? INTEGER(source.line) : TEXT(NULL);
}

/* Reading debug data can take long, so the loops that do it check for a signal. */
static bool may_continue(struct exporter *exporter)
{
	rows__fail(exporter, interrupted() ? -EINTR : 0);
	return !exporter->err;
}

static void send_functions(struct exporter *exporter, const struct totals *totals)
{
	for (size_t i = 0; i < totals->functions.count && may_continue(exporter); i++) {
		const struct total *total = totals->functions.items[i];
		int64_t id = entities__symbol(exporter, total->function);
		struct source_line source = { 0 };

		if (total->function)
			source = symbol__source_line(total->function);
		SEND_ROW(exporter, TABLE_FUNCTIONS, INTEGER(id), TEXT(source.file),
			 line_value(source), INTEGER(total->calls), COST_VALUES(total->self),
			 COST_VALUES(total->total));
	}
	for (size_t i = 0; i < totals->edges.count; i++) {
		const struct total *edge = totals->edges.items[i];
		int64_t caller = entities__symbol(exporter, edge->caller);
		int64_t callee = entities__symbol(exporter, edge->function);

		SEND_ROW(exporter, TABLE_CALL_EDGES, INTEGER(i + 1), INTEGER(caller),
			 INTEGER(callee), INTEGER(edge->calls), COST_VALUES(edge->total));
	}
}

static void send_loops(struct exporter *exporter)
{
	const struct loops *loops = &session__calls(exporter->session)->loops;

	for (size_t i = 0; i < loops->all.count && may_continue(exporter); i++) {
		const struct loop *loop = loops->all.items[i];
		struct source_line source;
		int64_t id, symbol_id;

		if (!loop__is_real(loop))
			continue;
		id = NEXT_ID(exporter, TABLE_LOOPS);
		symbol_id = entities__symbol(exporter, loop->head.symbol);
		source = location__users_line(loop->head);
		SEND_ROW(exporter, TABLE_LOOPS, INTEGER(id), INTEGER(symbol_id),
			 INTEGER(loop->head.offset), TEXT(source.file), line_value(source),
			 INTEGER(loop->iterations));
	}
}

static void end_batches(struct exporter *exporter)
{
	rows__flush(exporter, BATCH_KINDS - 1);
	if (!exporter->err && exporter->sink->end_batches)
		rows__fail(exporter, exporter->sink->end_batches(exporter->sink));
}

static void send_totals(struct exporter *exporter)
{
	struct totals totals;

	rows__fail(exporter, totals__compute(&totals, exporter->tree));
	if (!exporter->err) {
		send_paths(exporter, &totals);
		end_batches(exporter);
		send_functions(exporter, &totals);
		send_loops(exporter);
		source_rows__send(exporter, &totals);
	}
	totals__free(&totals);
}

static void send_mmaps(struct exporter *exporter)
{
	vector__for_each(map, &exporter->mmaps) {
		int64_t process_id = entities__thread(exporter, map->process).thread_id;
		int64_t dso_id = entities__dso(exporter, map->dso);
		int64_t id = NEXT_ID(exporter, TABLE_MMAPS);

		SEND_ROW(exporter, TABLE_MMAPS, INTEGER(id), INTEGER(process_id),
			 INTEGER(map->process ? map->process->pid : NO_PID), INTEGER(map->start),
			 INTEGER(map->start + map->size), INTEGER(map->offset), INTEGER(dso_id),
			 INTEGER(map->time), INTEGER(map->prot));
	}
}

static void send_crash(struct exporter *exporter, const struct crash *crash)
{
	int64_t thread_id = entities__thread(exporter, crash->thread).thread_id;
	int64_t symbol_id = entities__symbol(exporter, crash->at.symbol);
	struct source_line source = location__source_line(crash->at);

	SEND_ROW(exporter, TABLE_CRASHES, INTEGER(1), INTEGER(crash->signal),
		 INTEGER(crash->address), INTEGER(thread_id), INTEGER(crash->ip),
		 INTEGER(symbol_id), TEXT(source.file), line_value(source));
}

static void send_fact(struct exporter *exporter, const char *key, struct value value)
{
	int64_t id;

	if (value.type == VALUE_NULL)
		return;
	id = NEXT_ID(exporter, TABLE_TRACE_INFO);
	SEND_ROW(exporter, TABLE_TRACE_INFO, INTEGER(id), TEXT(key), value);
}

/* NULL if the recording has no branch trace. */
static const char *trace_name(const struct recording *recording)
{
	switch (recording__info(recording)->aux_type) {
	case AUXTRACE_INTEL_PT:
		return "intel_pt";
	case AUXTRACE_INTEL_BTS:
		return "intel_bts";
	default:
		return NULL;
	}
}

static void send_engine(struct exporter *exporter, const struct recording *recording)
{
	const struct note *note = recording__note(recording, NOTE_ENGINE);
	bool software = note && !strcmp(note->value, "software");
	const char *trace = trace_name(recording), *engine = trace ? "hardware" : "kernel";

	send_fact(exporter, "engine", TEXT(software ? "software" : engine));
	send_fact(exporter, "trace", TEXT(trace));
	if (recording__note(recording, NOTE_ONLY))
		send_fact(exporter, "only", INTEGER(1));
	if (software)
		send_fact(exporter, "accuracy",
			  TEXT("times are slowed by the engine; instruction counts are exact"));
}

static void send_info(struct exporter *exporter)
{
	const struct recording *recording = session__recording(exporter->session);
	const struct recording_info *info = recording__info(recording);
	const struct event *period_event = exporter->tree->period_event;
	struct loss loss;

	send_fact(exporter, "complete", INTEGER(!info->damage));
	send_engine(exporter, recording);
	send_fact(exporter, "command_line", TEXT(info->command_line));
	send_fact(exporter, "hostname", TEXT(info->hostname));
	send_fact(exporter, "arch", TEXT(info->arch));
	send_fact(exporter, "cpu", TEXT(info->cpu_description));
	send_fact(exporter, "cpuid", TEXT(info->cpuid));
	send_fact(exporter, "kernel_version", TEXT(info->os_release));
	send_fact(exporter, "recorder_version", TEXT(info->perf_version));
	send_fact(exporter, "perf_db_version", TEXT(PERF_DB_VERSION));
	send_fact(exporter, "samples", INTEGER(exporter->sample_count));
	send_fact(exporter, "branches", INTEGER(exporter->branch_count));
	send_fact(exporter, "narrowed", INTEGER(exporter->filter.narrows));
	send_fact(exporter, "call_paths_left_out", INTEGER(exporter->paths_left_out));
	for (size_t i = 0; session__loss(exporter->session, i, &loss); i++)
		send_fact(exporter, loss.name, INTEGER(loss.count));
	send_fact(exporter, "filtered", INTEGER(exporter->filter.picks_rows));
	if (period_event) {
		int64_t id = entities__event(exporter, period_event);

		send_fact(exporter, "period_event", TEXT(period_event->name));
		send_fact(exporter, "period_event_id", INTEGER(id));
	}
}

void summary__send(struct exporter *exporter)
{
	const struct session_options *options = session__options(exporter->session);
	const struct crash *crash = session__crash(exporter->session);

	rows__flush(exporter, BATCH_KINDS - 1);
	if (options->calls || options->call_chains)
		send_totals(exporter);
	remark_rows__send_totals(exporter);
	send_mmaps(exporter);
	if (crash)
		send_crash(exporter, crash);
	send_info(exporter);
}
