/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The parts of an export. Private to this folder. */
#pragma once

#include <pthread.h>

#include "base/vector.h"
#include "calls/call_stack.h"
#include "export/export.h"
#include "export/row_ids.h"

/* A batch of samples fits the second-level cache. */
#define BATCH_ROWS 512

struct batch {
	enum table_id table;
	int64_t *rows;
	size_t count, arity, limit;
};

/* In the order in which they are sent, since each refers to those before it. */
enum batch_kind {
	BATCH_CALL_PATHS,
	BATCH_SAMPLES,
	BATCH_CALLS,
	BATCH_BRANCH_STACKS,
	BATCH_PATH_TOTALS,
	BATCH_KINDS,
};

/* The ids that the samples of one thread and one event share. */
struct sample_origin {
	const struct event *event;
	const struct thread *thread;
	int64_t evsel_id, machine_id, thread_id, comm_id, data_src;
	bool is_recorded; /* not made from a trace */
};

struct thread_ids {
	int64_t thread_id, comm_id;
};

/* The ids that the calls of one thread share. */
struct call_origin {
	const struct thread *thread;
	const struct comm *comm;
	struct thread_ids ids;
};

struct kept_mmap {
	struct thread *process; /* NULL for the kernel */
	struct dso *dso;
	uint64_t start, size, offset, time;
	uint32_t prot;
};

struct row_filter {
	const struct export_filter *options;
	bool narrows;
	bool met_thread; /* one of those chosen */
	VECTOR(bool) under; /* for each call path, by id less one */
	struct hash needed_calls; /* the open parents of calls that were kept */
};

/* Reads the dsos' debug data on another thread, while the trace is decoded. */
struct line_loader {
	pthread_t thread;
	pthread_mutex_t lock;
	pthread_cond_t more;
	VECTOR(const struct symbol *) queue;
	bool started, stopping;
};

struct exporter {
	struct session_sink session_sink;
	struct session *session;
	struct row_sink *sink;
	const struct call_tree *tree;
	const struct event *branch_event;
	bool with_chains;
	struct row_filter filter;
	struct line_loader lines;

	/* The first failure. Once it is set nothing more is sent, so few callers need to check. */
	int result;

	struct batch batches[BATCH_KINDS];
	int64_t last_id[TABLE_COUNT]; /* of the tables that we number */
	VECTOR(int64_t) event_ids;
	struct row_ids ids;
	struct sample_origin origin;
	struct call_origin call_origin;
	uint64_t sample_count, branch_count, paths_left_out;
	VECTOR(struct kept_mmap) mmaps;
	struct hash comm_threads, marker_values;
	struct arena memory;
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
void rows__fail(struct exporter *exporter, int result);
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

/* entities.c: each returns the id of its row, and sends the row if it is the first to ask. */
int64_t entities__event(struct exporter *exporter, const struct event *event);
int64_t entities__machine(struct exporter *exporter, struct machine *machine);
/* @exec_comm is the one that the thread's process had at the time. */
struct thread_ids entities__thread_and_comm(struct exporter *exporter, struct thread *thread,
					    struct comm *exec_comm);
/* With its process's present exec comm. Zeros for NULL. */
struct thread_ids entities__thread(struct exporter *exporter, struct thread *thread);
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

static inline int64_t entities__path(struct exporter *exporter, const struct call_path *path)
{
	if (unlikely(!path))
		return 0;
	if (unlikely(path->id > (uint64_t)exporter->last_id[TABLE_CALL_PATHS]))
		entities__send_paths_to(exporter, path->id);
	return (int64_t)path->id;
}

/* filter.c */
void filter__init(struct row_filter *filter, const struct export_filter *options);
void filter__free(struct row_filter *filter);
bool filter__keeps_sample(struct exporter *exporter, const struct sample *sample);
bool filter__keeps_call(struct exporter *exporter, const struct call *call);
/* Warns if --tid or --under named nothing that ran. */
void filter__conclude(struct exporter *exporter);

/* sample_details.c: the rows that belong to a sample which is more than a branch. */
void sample_details__send(struct exporter *exporter, const struct sample *sample);
void sample_details__send_marker(struct exporter *exporter, const struct sample *sample,
				 const struct marker *marker);

/* summary.c: the tables that are made at the end. */
void summary__send(struct exporter *exporter);

/* line_loader.c */
void line_loader__add(struct line_loader *loader, const struct symbol *symbol);
void line_loader__stop(struct line_loader *loader);
