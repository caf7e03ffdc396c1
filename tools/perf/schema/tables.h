/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The one description of the tables, for the exporter, the writer and Python.
 *
 * A row's values are the arguments of its Python handler, in order, and their
 * number is the table's "arity". A table may store fewer columns than that.
 * A "bulk" table has only integers, and its rows travel in batches.
 */
#pragma once

#include <stdbool.h>

#include "base/value.h"

enum table_id {
	/* perf's own. */
	TABLE_SELECTED_EVENTS,
	TABLE_MACHINES,
	TABLE_THREADS,
	TABLE_COMMS,
	TABLE_COMM_THREADS,
	TABLE_DSOS,
	TABLE_SYMBOLS,
	TABLE_BRANCH_TYPES,
	TABLE_SAMPLES, /* bulk */
	TABLE_CALL_PATHS, /* bulk */
	TABLE_CALLS, /* bulk; rows come as calls return, so not in order of id */
	TABLE_PTWRITE,
	TABLE_CBR,
	TABLE_MWAIT,
	TABLE_PWRE,
	TABLE_EXSTOP,
	TABLE_PWRX,
	TABLE_CONTEXT_SWITCHES,

	/* Ours. COST is branches, insns, time, period. */
	TABLE_TRACE_INFO, /* id, key, value */
	TABLE_TRACE_ERRORS, /* id, thread_id, sample_id, address, kind, message, time, cpu */
	TABLE_MMAPS, /* id, process_id, pid, start, end, offset, dso_id, time, prot */
	TABLE_FUNCTIONS, /* id (the symbol's), file, line, calls, self_COST, total_COST */
	TABLE_CALL_EDGES, /* id, caller_id, callee_id (symbols), calls, total_COST */
	TABLE_CALL_PATH_TOTALS, /* bulk: id (the path's), calls, self_COST, total_COST */
	TABLE_LOOPS, /* id, symbol_id, sym_offset (of the head), file, line, iterations */
	TABLE_TRANSACTIONS, /* id (the sample's), weight, flags (PERF_SAMPLE_TRANSACTION's word) */
	TABLE_TRACEPOINT_FIELDS, /* id, sample_id, name, value */
	/*
	 * bulk: id, sample_id, position, from_ip, from_symbol_id, from_sym_offset,
	 * to_ip, to_symbol_id, to_sym_offset, flags, cycles. The table is named
	 * branch_entries; branch_stacks is the view that adds the symbols' names.
	 */
	TABLE_BRANCH_STACKS,
	TABLE_MARKERS, /* id, sample_id, thread_id, time, text, counter, value, delta */
	TABLE_CRASHES, /* id, signal, fault_address, thread_id, ip, symbol_id, file, line */
	TABLE_EVENT_TOTALS, /* id, evsel_id, call_path_id, samples, period */
	TABLE_INLINES,
	TABLE_INLINE_CALLS,
	TABLE_INLINE_CALL_PATHS,
	TABLE_LINES,
	TABLE_BLOCKS,
	TABLE_FOLDED_NAMES, /* id, symbol_id, name */
	TABLE_SYSCALLS,
	TABLE_SYSCALL_TOTALS, /* id, call_path_id, name, calls, errors, time */
	TABLE_LAST_STACKS,
	TABLE_LAST_FRAMES, /* id, last_stack_id, depth, file, line */
	TABLE_CAPTURES, /* id, call_id, thread_id, time, symbol_id, name, value, type */
	TABLE_COUNT,

	/* Only a compact database has this one, and scripts never see it: id, data. */
	TABLE_COMPACT_BLOBS = TABLE_COUNT,
	COMPACT_TABLE_COUNT,
};

/* The 28 arguments of perf 6.12's sample_table(). */
struct sample_row {
	int64_t id, evsel_id, machine_id, thread_id, comm_id;
	int64_t dso_id, symbol_id, sym_offset, ip, time, cpu;
	int64_t to_dso_id, to_symbol_id, to_sym_offset, to_ip;
	int64_t period, weight, transaction, data_src;
	int64_t branch_type, in_tx, call_path_id, insn_count, cyc_count, flags;
	int64_t event_id, stream_id, ins_lat;
};

struct call_path_row {
	int64_t id, parent_id, symbol_id, ip;
};

struct call_row {
	int64_t id, thread_id, comm_id, call_path_id, call_time, return_time, branch_count;
	int64_t call_id, return_id, parent_call_path_id, flags, parent_id, insn_count, cyc_count;
};

/* The position of a column among its row's values. */
#define SAMPLE_COLUMN(member) (offsetof(struct sample_row, member) / sizeof(int64_t))
#define CALL_COLUMN(member) (offsetof(struct call_row, member) / sizeof(int64_t))

enum column_presence {
	COLUMN_ALWAYS,
	COLUMN_UNLESS_BRANCHES, /* not in the short form of the samples table */
	COLUMN_NEVER, /* only the handler gets it */
};

struct table_column {
	const char *name;
	enum value_type type; /* VALUE_NULL: each value keeps the type that it is given */
	const char *sql_type; /* as CREATE TABLE declares it */
	enum column_presence presence;
};

#define TABLE_MAX_ARITY 28

/*
 * A table's last column, which no row supplies. It is 1 in the rows that a column
 * of a bulk table refers to, and NULL in the others.
 */
struct referenced_flag {
	const char *name;
	enum table_id referrer;
	size_t column; /* of the referrer */
};

struct table {
	const char *name;
	const char *handler; /* perf's name for the Python handler, or NAME_table for ours */
	size_t arity; /* values in a row */
	bool bulk; /* all integers, and sent in batches */
	bool large; /* it may have many rows, and so is written as pages; true if it is bulk */
	bool unordered; /* its rows come only roughly in order of id */
	bool compressed; /* in a compact database, it is a virtual table */
	const struct table_column *columns; /* one for each value; the first is the id */
	const struct value *unknown_row; /* the row of id 0, or NULL if there is none */
	const struct referenced_flag *flag; /* NULL if there is none */
};

struct table_index {
	const char *name;
	enum table_id table;
	size_t column; /* its position among the row's values */
};

const struct table *schema__table(enum table_id id);
/* TABLE_COUNT if there is none. */
enum table_id schema__find_table(const char *name);
/* NULL after the last one. */
const struct table_index *schema__index(size_t number);

/* @branch_columns asks for the short form of the samples table. */
static inline bool column__is_stored(const struct table_column *column, bool branch_columns)
{
	return column->presence == COLUMN_ALWAYS ||
	       (column->presence == COLUMN_UNLESS_BRANCHES && !branch_columns);
}
