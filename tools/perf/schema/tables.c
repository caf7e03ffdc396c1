// SPDX-License-Identifier: GPL-2.0-or-later
#include "schema/tables.h"

#include <string.h>

#include "base/macros.h"

/* clang-format off */
#define ID		{ "id", VALUE_INTEGER, "integer", COLUMN_ALWAYS }
#define INT(name)	{ name, VALUE_INTEGER, "integer", COLUMN_ALWAYS }
#define BIG(name)	{ name, VALUE_INTEGER, "bigint", COLUMN_ALWAYS }
#define BOOL(name)	{ name, VALUE_INTEGER, "boolean", COLUMN_ALWAYS }
#define TEXT(name)	{ name, VALUE_TEXT, "text", COLUMN_ALWAYS }
#define CHARS(name, n)	{ name, VALUE_TEXT, "varchar(" #n ")", COLUMN_ALWAYS }
#define ANY(name)	{ name, VALUE_NULL, "", COLUMN_ALWAYS }
#define WIDE(name)	{ name, VALUE_INTEGER, "bigint", COLUMN_UNLESS_BRANCHES }
#define UNSTORED(name)	{ name, VALUE_INTEGER, "bigint", COLUMN_NEVER }
#define COST(kind)	BIG(kind "_branches"), BIG(kind "_insns"), BIG(kind "_time"), \
			BIG(kind "_period")

#define COLUMNS(...) \
	.columns = (const struct table_column[]){ __VA_ARGS__ }, \
	.arity = ARRAY_SIZE(((const struct table_column[]){ __VA_ARGS__ }))
#define BULK .bulk = true, .large = true
#define NAMED(table) .name = table, .handler = table "_table"

#define NUMBER(n)	{ .type = VALUE_INTEGER, .integer = (n) }
#define WORD(word)	{ .type = VALUE_TEXT, .text = (word) }
#define ZERO		NUMBER(0)
#define UNKNOWN		WORD("unknown")
#define ROW_0(...)	.unknown_row = (const struct value[]){ ZERO, __VA_ARGS__ }

static const struct value zeros[] = { [0 ... TABLE_MAX_ARITY - 1] = ZERO };

static const struct referenced_flag has_calls = { "has_calls", TABLE_CALLS, CALL_COLUMN(comm_id) };

static const struct table tables[COMPACT_TABLE_COUNT] = {
	[TABLE_SELECTED_EVENTS] = {
		"selected_events", "evsel_table",
		COLUMNS(ID, CHARS("name", 80)),
		ROW_0(UNKNOWN),
	},
	[TABLE_MACHINES] = {
		"machines", "machine_table",
		COLUMNS(ID, INT("pid"), CHARS("root_dir", 4096)),
		ROW_0(ZERO, UNKNOWN),
	},
	[TABLE_THREADS] = {
		"threads", "thread_table",
		COLUMNS(ID, BIG("machine_id"), BIG("process_id"), INT("pid"), INT("tid")),
		ROW_0(ZERO, ZERO, NUMBER(-1), NUMBER(-1)),
	},
	[TABLE_COMMS] = {
		"comms", "comm_table",
		COLUMNS(ID, CHARS("comm", 16), BIG("c_thread_id"), BIG("c_time"),
			BOOL("exec_flag")),
		ROW_0(UNKNOWN, ZERO, ZERO, ZERO),
		.flag = &has_calls,
	},
	[TABLE_COMM_THREADS] = {
		"comm_threads", "comm_thread_table",
		COLUMNS(ID, BIG("comm_id"), BIG("thread_id")),
	},
	[TABLE_DSOS] = {
		"dsos", "dso_table",
		COLUMNS(ID, BIG("machine_id"), CHARS("short_name", 256), CHARS("long_name", 4096),
			CHARS("build_id", 64)),
		ROW_0(ZERO, UNKNOWN, UNKNOWN, WORD("")),
	},
	[TABLE_SYMBOLS] = {
		"symbols", "symbol_table", .large = true,
		COLUMNS(ID, BIG("dso_id"), BIG("sym_start"), BIG("sym_end"), INT("binding"),
			CHARS("name", 2048)),
		ROW_0(ZERO, ZERO, ZERO, ZERO, UNKNOWN),
	},
	[TABLE_BRANCH_TYPES] = {
		"branch_types", "branch_type_table",
		COLUMNS(ID, CHARS("name", 80)),
	},
	[TABLE_SAMPLES] = {
		"samples", "sample_table", BULK, .compressed = true, .unknown_row = zeros,
		COLUMNS(ID, BIG("evsel_id"), BIG("machine_id"), BIG("thread_id"), BIG("comm_id"),
			BIG("dso_id"), BIG("symbol_id"), BIG("sym_offset"), BIG("ip"),
			BIG("time"), INT("cpu"),
			BIG("to_dso_id"), BIG("to_symbol_id"), BIG("to_sym_offset"), BIG("to_ip"),
			WIDE("period"), WIDE("weight"), WIDE("transaction_"), WIDE("data_src"),
			INT("branch_type"), BOOL("in_tx"), BIG("call_path_id"),
			BIG("insn_count"), BIG("cyc_count"), INT("flags"),
			UNSTORED("event_id"), UNSTORED("stream_id"), UNSTORED("ins_lat")),
	},
	[TABLE_CALL_PATHS] = {
		"call_paths", "call_path_table", BULK, .unknown_row = zeros,
		COLUMNS(ID, BIG("parent_id"), BIG("symbol_id"), BIG("ip")),
	},
	[TABLE_CALLS] = {
		"calls", "call_return_table", BULK, .unordered = true, .compressed = true,
		.unknown_row = zeros,
		COLUMNS(ID, BIG("thread_id"), BIG("comm_id"), BIG("call_path_id"),
			BIG("call_time"), BIG("return_time"), BIG("branch_count"),
			BIG("call_id"), BIG("return_id"), BIG("parent_call_path_id"),
			INT("flags"), BIG("parent_id"), BIG("insn_count"), BIG("cyc_count")),
	},
	[TABLE_PTWRITE] = {
		NAMED("ptwrite"),
		COLUMNS(ID, BIG("payload"), INT("exact_ip")),
	},
	[TABLE_CBR] = {
		NAMED("cbr"),
		COLUMNS(ID, INT("cbr"), INT("mhz"), INT("percent")),
	},
	[TABLE_MWAIT] = {
		NAMED("mwait"),
		COLUMNS(ID, INT("hints"), INT("extensions")),
	},
	[TABLE_PWRE] = {
		NAMED("pwre"),
		COLUMNS(ID, INT("cstate"), INT("subcstate"), INT("hw")),
	},
	[TABLE_EXSTOP] = {
		NAMED("exstop"),
		COLUMNS(ID, INT("exact_ip")),
	},
	[TABLE_PWRX] = {
		NAMED("pwrx"),
		COLUMNS(ID, INT("deepest_cstate"), INT("last_cstate"), INT("wake_reason")),
	},
	[TABLE_CONTEXT_SWITCHES] = {
		"context_switches", "context_switch_table",
		COLUMNS(ID, BIG("machine_id"), BIG("time"), INT("cpu"),
			BIG("thread_out_id"), BIG("comm_out_id"),
			BIG("thread_in_id"), BIG("comm_in_id"), INT("flags")),
	},

	[TABLE_TRACE_INFO] = {
		NAMED("trace_info"),
		COLUMNS(ID, TEXT("key"), ANY("value")),
	},
	[TABLE_TRACE_ERRORS] = {
		NAMED("trace_errors"),
		COLUMNS(ID, BIG("thread_id"), BIG("sample_id"), BIG("address"), TEXT("kind"),
			TEXT("message"), BIG("time"), INT("cpu")),
	},
	[TABLE_MMAPS] = {
		NAMED("mmaps"),
		COLUMNS(ID, BIG("process_id"), INT("pid"), BIG("start"), BIG("end"), BIG("offset"),
			BIG("dso_id"), BIG("time"), INT("prot")),
	},
	[TABLE_FUNCTIONS] = {
		NAMED("functions"), .large = true,
		COLUMNS(ID, TEXT("file"), INT("line"), BIG("calls"), COST("self"), COST("total")),
	},
	[TABLE_CALL_EDGES] = {
		NAMED("call_edges"), .large = true,
		COLUMNS(ID, BIG("caller_id"), BIG("callee_id"), BIG("calls"), COST("total")),
	},
	[TABLE_CALL_PATH_TOTALS] = {
		NAMED("call_path_totals"), BULK,
		COLUMNS(ID, BIG("calls"), COST("self"), COST("total")),
	},
	[TABLE_LOOPS] = {
		NAMED("loops"), .large = true,
		COLUMNS(ID, BIG("symbol_id"), BIG("sym_offset"), TEXT("file"), INT("line"),
			BIG("iterations")),
	},
	[TABLE_TRANSACTIONS] = {
		NAMED("transactions"),
		COLUMNS(ID, BIG("weight"), BIG("flags")),
	},
	[TABLE_TRACEPOINT_FIELDS] = {
		NAMED("tracepoint_fields"), .large = true,
		COLUMNS(ID, BIG("sample_id"), TEXT("name"), ANY("value")),
	},
	[TABLE_BRANCH_STACKS] = {
		NAMED("branch_entries"), BULK,
		COLUMNS(ID, BIG("sample_id"), INT("position"),
			BIG("from_ip"), BIG("from_symbol_id"), BIG("from_sym_offset"),
			BIG("to_ip"), BIG("to_symbol_id"), BIG("to_sym_offset"),
			INT("flags"), INT("cycles")),
	},
	[TABLE_MARKERS] = {
		NAMED("markers"),
		COLUMNS(ID, BIG("sample_id"), BIG("thread_id"), BIG("time"), TEXT("text"),
			TEXT("counter"), BIG("value"), BIG("delta")),
	},
	[TABLE_CRASHES] = {
		NAMED("crashes"),
		COLUMNS(ID, INT("signal"), BIG("fault_address"), BIG("thread_id"), BIG("ip"),
			BIG("symbol_id"), TEXT("file"), INT("line")),
	},
	[TABLE_EVENT_TOTALS] = {
		NAMED("event_totals"),
		COLUMNS(ID, BIG("evsel_id"), BIG("call_path_id"), BIG("samples"), BIG("period")),
	},
	[TABLE_INLINES] = {
		NAMED("inlines"), .large = true,
		COLUMNS(ID, BIG("parent_id"), BIG("symbol_id"), TEXT("name"),
			TEXT("file"), INT("line"), TEXT("decl_file"), INT("decl_line"),
			BIG("self_insns"), BIG("total_insns"),
			BIG("self_period"), BIG("total_period")),
	},
	[TABLE_INLINE_CALLS] = {
		NAMED("inline_calls"), .large = true,
		COLUMNS(ID, BIG("symbol_id"), BIG("inline_id"), BIG("callee_id"), BIG("calls"),
			BIG("period")),
	},
	[TABLE_INLINE_CALL_PATHS] = {
		NAMED("inline_call_paths"),
		COLUMNS(ID, BIG("call_path_id"), BIG("inline_id"), BIG("calls"),
			BIG("total_branches"), BIG("total_insns"), BIG("total_time"),
			BIG("total_period")),
	},
	[TABLE_LINES] = {
		NAMED("lines"), .large = true,
		COLUMNS(ID, BIG("symbol_id"), BIG("inline_id"), TEXT("file"), INT("line"),
			BIG("executions"), BIG("insns"), BIG("period")),
	},
	[TABLE_BLOCKS] = {
		NAMED("blocks"), .large = true,
		COLUMNS(ID, BIG("line_id"), BIG("address"), INT("insns"), BIG("executions"),
			BIG("taken"), BIG("period"), ANY("code")),
	},
	[TABLE_FOLDED_NAMES] = {
		NAMED("folded_names"),
		COLUMNS(ID, BIG("symbol_id"), TEXT("name")),
	},
	[TABLE_SYSCALLS] = {
		NAMED("syscalls"), .large = true,
		COLUMNS(ID, BIG("thread_id"), BIG("time"), BIG("duration"), INT("number"),
			TEXT("name"), BIG("arg0"), BIG("arg1"), BIG("arg2"), BIG("arg3"),
			BIG("arg4"), BIG("arg5"), TEXT("path"), TEXT("path2"), BIG("result"),
			TEXT("error"), BIG("call_path_id"), BIG("call_id"), BIG("sample_id"),
			BIG("comm_id")),
	},
	[TABLE_SYSCALL_TOTALS] = {
		NAMED("syscall_totals"),
		COLUMNS(ID, BIG("call_path_id"), TEXT("name"), BIG("calls"), BIG("errors"),
			BIG("time")),
	},
	[TABLE_LAST_STACKS] = {
		NAMED("last_stacks"),
		COLUMNS(ID, BIG("thread_id"), BIG("time"), BIG("call_path_id"), BIG("call_id"),
			TEXT("thread_name"), BIG("last_branch_time"), BOOL("in_kernel"),
			BIG("syscall_id"), BOOL("exited"), BIG("comm_id")),
	},
	[TABLE_LAST_FRAMES] = {
		NAMED("last_frames"),
		COLUMNS(ID, BIG("last_stack_id"), INT("depth"), TEXT("file"), INT("line")),
	},
	[TABLE_CAPTURES] = {
		NAMED("captures"), .large = true,
		COLUMNS(ID, BIG("call_id"), BIG("thread_id"), BIG("time"), BIG("symbol_id"),
			TEXT("name"), ANY("value"), TEXT("type")),
	},

	[TABLE_COMPACT_BLOBS] = {
		NAMED("compact_blobs"),
		COLUMNS(ID, { "data", VALUE_BLOB, "blob", COLUMN_ALWAYS }),
	},
};
/* clang-format on */

_Static_assert(sizeof(struct sample_row) == TABLE_MAX_ARITY * sizeof(int64_t), "the widest row");

#define PARENT_PATH_COLUMN (offsetof(struct call_path_row, parent_id) / sizeof(int64_t))
#define SAMPLE_ID_COLUMN 1
#define SYSCALL_SAMPLE_COLUMN 18

static const struct table_index indexes[] = {
	{ "pcpid_idx", TABLE_CALLS, CALL_COLUMN(parent_call_path_id) },
	{ "pid_idx", TABLE_CALLS, CALL_COLUMN(parent_id) },
	{ "call_paths_idx", TABLE_CALL_PATHS, PARENT_PATH_COLUMN },
	{ "tracepoint_fields_idx", TABLE_TRACEPOINT_FIELDS, SAMPLE_ID_COLUMN },
	{ "branch_entries_idx", TABLE_BRANCH_STACKS, SAMPLE_ID_COLUMN },
	{ "syscalls_idx", TABLE_SYSCALLS, SYSCALL_SAMPLE_COLUMN },
};

const struct table *schema__table(enum table_id id)
{
	return &tables[id];
}

enum table_id schema__find_table(const char *name)
{
	enum table_id id = 0;

	while (id < TABLE_COUNT && strcmp(tables[id].name, name) != 0)
		id++;
	return id;
}

const struct table_index *schema__index(size_t number)
{
	return number < ARRAY_SIZE(indexes) ? &indexes[number] : NULL;
}
