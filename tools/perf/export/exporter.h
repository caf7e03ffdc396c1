/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The state of an export, and the steps that share it. Private to this folder.
 *
 * An "entity" is something that rows refer to by id: an event, machine, thread,
 * comm, dso, symbol or call path. A "batch" holds the rows of one bulk table
 * until there are enough to be worth a call of the sink.
 */
#pragma once

#include "base/vector.h"
#include "calls/call_stack.h"
#include "calls/totals.h"
#include "export/line_loader.h"
#include "export/row_ids.h"
#include "export/sink.h"
#include "machine/edge_table.h"
#include "source/activity.h"

/* A batch of samples fits the second-level cache. */
#define BATCH_ROWS 512

struct batch {
	enum table_id table;
	int64_t *rows; /* room for @limit rows of @arity values: @own_rows, or the sink's memory */
	int64_t *own_rows;
	size_t arity, limit;
	size_t count; /* below @limit: a full batch is sent at once */
};

/* Batches are sent in this order, since rows refer to those of the earlier kinds. */
enum batch_kind {
	BATCH_CALL_PATHS,
	BATCH_SAMPLES,
	BATCH_CALLS,
	BATCH_BRANCH_STACKS,
	BATCH_PATH_TOTALS,
	BATCH_KINDS,
};

struct thread_ids {
	int64_t thread_id, comm_id;
};

/* Caches the columns that depend only on a sample's event and thread. */
struct sample_origin {
	const struct event *event;
	const struct thread *thread; /* NULL if the fields below are not valid */
	const struct comm *comm; /* of that thread */
	int64_t evsel_id, machine_id, thread_id, comm_id, data_src;
	bool is_recorded; /* the event is the kernel's, and not made from a trace */
};

/* Caches the columns that depend only on a call's thread and comm. */
struct call_origin {
	const struct thread *thread; /* NULL before the first call */
	const struct comm *comm;
	struct thread_ids ids;
};

/* The columns of a sample that depend only on its edge. */
struct edge_columns {
	int64_t dso_id, symbol_id, sym_offset, ip;
	int64_t to_dso_id, to_symbol_id, to_sym_offset, to_ip;
	uint32_t insn_count;
	uint32_t flags; /* 0 until the rest is known */
};

struct edge_cache {
	const struct edge_table *table;
	uint32_t epoch; /* of the table, when the columns were found */
	VECTOR(struct edge_columns) columns; /* by the edge's number */
	struct hash origins; /* the numbers that stand for them in a struct branch_rows */
};

/* A row of mmaps that waits for the end of the export. */
struct kept_mmap {
	struct thread *process; /* NULL for the kernel */
	struct dso *dso;
	uint64_t start, size, offset, time;
	uint32_t prot;
};

/* A row of last_frames that waits likewise. */
struct last_frame {
	int64_t stack_id;
	size_t depth;
	struct location site;
};

struct row_filter {
	const struct export_filter *options;
	bool narrows; /* the options can leave a row out */
	bool picks_rows; /* they do so by time, thread, function or cost, and not by whole tables */
	bool met_time; /* a sample or a call of a chosen thread has been in the chosen time */
	uint64_t first_time, last_time; /* of all samples and calls; 0 before the first */
	bool met_thread; /* one of the chosen threads has had a sample or a call */
	VECTOR(bool) under; /* by call path id less one: it is in or below the chosen function */
	struct hash needed_calls; /* the ids of open calls that have a child which was kept */
};

struct exporter {
	struct session_sink session_sink;
	struct session *session;
	struct row_sink *sink;
	const struct call_tree *tree;
	const struct event *branch_event; /* the event of a trace's branches, or NULL */
	bool with_chains; /* samples get a call_path_id */
	struct row_filter filter;
	struct line_loader lines;
	size_t paths_loaded; /* the call paths whose function @lines has been given */
	struct activity activity;
	const struct event *activity_event; /* whose periods @activity holds, or NULL */

	/* The first failure. Once it is set nothing more is sent, so few callers need to check. */
	int err;

	struct batch batches[BATCH_KINDS];
	int64_t last_id[TABLE_COUNT]; /* the highest id sent, where the exporter numbers the rows */
	VECTOR(int64_t) event_ids; /* by the event's index; 0 until it has a row */
	struct row_ids ids;
	struct sample_origin origin; /* of the last sample */
	struct edge_cache edges;
	struct call_origin call_origin; /* of the last call */
	uint64_t sample_count, branch_count; /* these include the rows that were left out */
	uint64_t paths_left_out;
	VECTOR(struct kept_mmap) mmaps;
	struct hash comm_threads; /* the pairs of comm id and thread id that have a row */
	struct hash marker_values; /* each counter's last value, by thread id and hash of name */
	VECTOR(struct syscall_total *) syscall_totals;
	struct hash syscall_totals_by_key; /* by call path id and name */
	bool is_exiting; /* the last system call was an exit */
	VECTOR(struct last_frame) last_frames;
	struct hash captured_calls; /* by thread and depth, and by id; @memory holds them */
	struct hash needed_paths; /* the ids that a database of totals must not leave out */
	struct arena memory; /* holds the marker values and the totals of system calls */
};

#define INTEGER(number) value__integer(number)
#define TEXT(string) value__text(string)
#define SEND_ROW(exporter, table, ...)                                     \
	rows__send(exporter, table, (const struct value[]){ __VA_ARGS__ }, \
		   ARRAY_SIZE(((const struct value[]){ __VA_ARGS__ })))
#define NEXT_ID(exporter, table) (++(exporter)->last_id[table])

/* rows.c */
int rows__init(struct exporter *exporter);
void rows__free(struct exporter *exporter);
/* Keeps @err, unless it is 0 or the export has already failed. */
void rows__fail(struct exporter *exporter, int err);
void rows__send(struct exporter *exporter, enum table_id table, const struct value *values,
		size_t count);
/* Sends the batches up to and including @last. */
void rows__flush(struct exporter *exporter, enum batch_kind last);

/* Room for a row, which rows__commit() then adds to the batch. */
static inline void *rows__next(struct exporter *exporter, enum batch_kind kind)
{
	struct batch *batch = &exporter->batches[kind];

	return batch->rows + batch->count * batch->arity;
}

static inline void rows__commit(struct exporter *exporter, enum batch_kind kind)
{
	struct batch *batch = &exporter->batches[kind];

	if (unlikely(++batch->count == batch->limit))
		rows__flush(exporter, kind);
}

/* entities.c: each returns the id of its row, and sends the row the first time. */
int64_t entities__event(struct exporter *exporter, const struct event *event);
int64_t entities__machine(struct exporter *exporter, struct machine *machine);
/* @exec_comm is the one that the thread's process had at the time. */
struct thread_ids entities__thread_and_comm(struct exporter *exporter, struct thread *thread,
					    struct comm *exec_comm);
/* With its process's present exec comm. Zeros for NULL. */
struct thread_ids entities__thread(struct exporter *exporter, struct thread *thread);
void entities__set_origin(struct exporter *exporter, const struct event *event,
			  struct thread *thread);
int64_t entities__dso(struct exporter *exporter, struct dso *dso);
struct symbol_ids entities__uncached_symbol(struct exporter *exporter, struct symbol *symbol);
void entities__send_path(struct exporter *exporter, const struct call_path *path);
void entities__send_paths_to(struct exporter *exporter, uint64_t id);
void entities__send_branch_types(struct exporter *exporter);

/* Zeros for NULL. */
static inline struct symbol_ids entities__symbol_and_dso(struct exporter *exporter,
							 struct symbol *symbol)
{
	const struct symbol_ids *cached = row_ids__cache_slot(&exporter->ids, symbol);

	return likely(cached->symbol == symbol) ? *cached :
						  entities__uncached_symbol(exporter, symbol);
}

static inline int64_t entities__symbol(struct exporter *exporter, struct symbol *symbol)
{
	return entities__symbol_and_dso(exporter, symbol).symbol_id;
}

/* Makes the exporter's origin that of samples of this event and thread. */
static inline void entities__use_origin(struct exporter *exporter, const struct event *event,
					struct thread *thread)
{
	const struct sample_origin *origin = &exporter->origin;

	if (unlikely(origin->thread != thread || origin->event != event ||
		     origin->comm != thread->comm))
		entities__set_origin(exporter, event, thread);
}

/* @id is 0 for no path. */
static inline int64_t entities__path_by_id(struct exporter *exporter, uint64_t id)
{
	if (unlikely(id > (uint64_t)exporter->last_id[TABLE_CALL_PATHS]))
		entities__send_paths_to(exporter, id);
	return (int64_t)id;
}

static inline int64_t entities__path(struct exporter *exporter, const struct call_path *path)
{
	return entities__path_by_id(exporter, path ? path->id : 0);
}

/* filter.c */
void filter__init(struct row_filter *filter, const struct export_filter *options);
void filter__free(struct row_filter *filter);
bool filter__keeps_sample(struct exporter *exporter, const struct sample *sample);
/* A step is kept if both of these hold. */
bool filter__keeps_branches(struct exporter *exporter, const struct thread *thread, uint64_t time);
bool filter__keeps_path(struct exporter *exporter, uint64_t path_id);
bool filter__keeps_call(struct exporter *exporter, const struct call *call);
/* Warns if --time, --tid or --under named nothing that ran. */
void filter__warn_if_unmatched(struct exporter *exporter);

/* branch_rows.c */
void branch_rows__send(struct exporter *exporter, const struct branch_batch *batch);

/* sample_details.c: the rows of other tables that describe one sample. */
void sample_details__send(struct exporter *exporter, const struct sample *sample);
void sample_details__send_marker(struct exporter *exporter, const struct sample *sample,
				 const struct marker *marker);

/* capture_rows.c */
void capture_rows__send(struct exporter *exporter, const struct remark *remark);

/* remark_rows.c */
void remark_rows__send(struct exporter *exporter, const struct remark *remark);
void remark_rows__send_syscall(struct exporter *exporter, const struct syscall *call);
void remark_rows__send_last_stack(struct exporter *exporter, const struct last_stack *last);
void remark_rows__send_totals(struct exporter *exporter);

/* source_rows.c: the cost by line and by inlined copy. */
void source_rows__add_sample(struct exporter *exporter, const struct sample *sample);
void source_rows__send(struct exporter *exporter, const struct totals *totals);

/* summary.c: the tables that are made at the end. */
void summary__send(struct exporter *exporter);
