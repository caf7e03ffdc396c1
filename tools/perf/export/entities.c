// SPDX-License-Identifier: GPL-2.0-or-later
/* Gives each entity its row when it is first needed, so that the ids are the same as perf's. */

#include <stdio.h>

#include "export/exporter.h"

int64_t entities__event(struct exporter *exporter, const struct event *event)
{
	int64_t *id;

	while (exporter->event_ids.count <= event->index) {
		if (vector__push(&exporter->event_ids, 0)) {
			rows__fail(exporter, -ENOMEM);
			return 0;
		}
	}
	id = &exporter->event_ids.items[event->index];
	if (!*id) {
		*id = NEXT_ID(exporter, TABLE_SELECTED_EVENTS);
		SEND_ROW(exporter, TABLE_SELECTED_EVENTS, INTEGER(*id), TEXT(event->name));
	}
	return *id;
}

/* Gives @entity the next id of @table. */
static int64_t assign_id(struct exporter *exporter, enum table_id table, const void *entity)
{
	int64_t id = NEXT_ID(exporter, table);

	rows__fail(exporter, row_ids__add(&exporter->ids, entity, id));
	return id;
}

int64_t entities__machine(struct exporter *exporter, struct machine *machine)
{
	int64_t id = row_ids__find(&exporter->ids, machine);

	if (id)
		return id;
	id = assign_id(exporter, TABLE_MACHINES, machine);
	SEND_ROW(exporter, TABLE_MACHINES, INTEGER(id), INTEGER(machine->pid), TEXT(""));
	return id;
}

/* The thread's leader has its row already, unless it is this thread. */
static int64_t send_thread(struct exporter *exporter, struct thread *thread)
{
	int64_t machine_id = entities__machine(exporter, thread->machine);
	int64_t id = row_ids__find(&exporter->ids, thread);

	if (id)
		return id;
	id = assign_id(exporter, TABLE_THREADS, thread);
	SEND_ROW(exporter, TABLE_THREADS, INTEGER(id), INTEGER(machine_id),
		 INTEGER(row_ids__find(&exporter->ids, thread->leader)), INTEGER(thread->pid),
		 INTEGER(thread->tid));
	return id;
}

static int64_t send_comm(struct exporter *exporter, struct comm *comm, int64_t thread_id)
{
	int64_t id = row_ids__find(&exporter->ids, comm);

	if (id)
		return id;
	id = assign_id(exporter, TABLE_COMMS, comm);
	SEND_ROW(exporter, TABLE_COMMS, INTEGER(id), TEXT(comm->name), INTEGER(thread_id),
		 INTEGER(comm->start_time), INTEGER(comm->exec));
	return id;
}

static void send_comm_thread(struct exporter *exporter, int64_t comm_id, int64_t thread_id)
{
	int64_t id;

	if (hash__find(&exporter->comm_threads, comm_id, thread_id))
		return;
	rows__fail(exporter, hash__put(&exporter->comm_threads, comm_id, thread_id, exporter));
	id = NEXT_ID(exporter, TABLE_COMM_THREADS);
	SEND_ROW(exporter, TABLE_COMM_THREADS, INTEGER(id), INTEGER(comm_id), INTEGER(thread_id));
}

struct thread_ids entities__thread_and_comm(struct exporter *exporter, struct thread *thread,
					    struct comm *exec_comm)
{
	struct thread_ids ids = { row_ids__find(&exporter->ids, thread),
				  row_ids__find(&exporter->ids, exec_comm) };
	int64_t leader_id;

	if (ids.thread_id && ids.comm_id)
		return ids;
	leader_id = send_thread(exporter, thread->leader);
	ids.comm_id = send_comm(exporter, exec_comm, leader_id);
	send_comm_thread(exporter, ids.comm_id, leader_id);
	ids.thread_id = send_thread(exporter, thread);
	send_comm_thread(exporter, ids.comm_id, ids.thread_id);
	return ids;
}

struct thread_ids entities__thread(struct exporter *exporter, struct thread *thread)
{
	struct thread_ids ids;

	if (!thread)
		return (struct thread_ids){ 0 };
	ids = entities__thread_and_comm(exporter, thread, thread->leader->exec_comm);
	send_comm(exporter, thread->comm, ids.thread_id);
	return ids;
}

void entities__set_origin(struct exporter *exporter, const struct event *event,
			  struct thread *thread)
{
	struct sample_origin *origin = &exporter->origin;
	struct thread_ids ids;

	origin->event = event;
	origin->thread = thread;
	origin->comm = thread->comm;
	origin->evsel_id = entities__event(exporter, event);
	ids = entities__thread(exporter, thread);
	origin->thread_id = ids.thread_id;
	origin->comm_id = ids.comm_id;
	origin->machine_id = entities__machine(exporter, thread->machine);
	origin->is_recorded = event->index <
			      recording__info(session__recording(exporter->session))->event_count;
	origin->data_src = 0;
	if (origin->is_recorded && !(event->attr.sample_type & PERF_SAMPLE_DATA_SRC))
		origin->data_src = NO_DATA_SOURCE;
}

int64_t entities__dso(struct exporter *exporter, struct dso *dso)
{
	char build_id[BUILD_ID_TEXT_SIZE];
	int64_t id = row_ids__find(&exporter->ids, dso), machine_id;

	if (id || !dso)
		return id;
	machine_id = entities__machine(exporter, dso->machine);
	id = assign_id(exporter, TABLE_DSOS, dso);
	SEND_ROW(exporter, TABLE_DSOS, INTEGER(id), INTEGER(machine_id), TEXT(dso->short_name),
		 TEXT(dso->long_name), TEXT(build_id__format(&dso->build_id, build_id)));
	return id;
}

static int64_t send_symbol(struct exporter *exporter, struct symbol *symbol, int64_t dso_id)
{
	int64_t id = assign_id(exporter, TABLE_SYMBOLS, symbol);

	SEND_ROW(exporter, TABLE_SYMBOLS, INTEGER(id), INTEGER(dso_id), INTEGER(symbol->start),
		 INTEGER(symbol->end), INTEGER(symbol->binding), TEXT(symbol->name));
	return id;
}

struct symbol_ids entities__uncached_symbol(struct exporter *exporter, struct symbol *symbol)
{
	struct symbol_ids ids = { .symbol = symbol };

	if (symbol) {
		ids.dso_id = entities__dso(exporter, symbol->dso);
		ids.symbol_id = row_ids__find(&exporter->ids, symbol);
		if (!ids.symbol_id)
			ids.symbol_id = send_symbol(exporter, symbol, ids.dso_id);
	}
	*row_ids__cache_slot(&exporter->ids, symbol) = ids;
	return ids;
}

void entities__send_path(struct exporter *exporter, const struct call_path *path)
{
	struct call_path_row row = { (int64_t)path->id,
				     path->parent ? (int64_t)path->parent->id : 0,
				     entities__symbol(exporter, path->symbol), (int64_t)path->ip };

	*(struct call_path_row *)rows__next(exporter, BATCH_CALL_PATHS) = row;
	rows__commit(exporter, BATCH_CALL_PATHS);
}

void entities__send_paths_to(struct exporter *exporter, uint64_t id)
{
	int64_t *sent = &exporter->last_id[TABLE_CALL_PATHS];

	while ((uint64_t)*sent < id)
		entities__send_path(exporter, exporter->tree->paths.items[(*sent)++]);
}

static void send_branch_type(struct exporter *exporter, unsigned int type, const char *format,
			     const char *name)
{
	char text[64];

	snprintf(text, sizeof(text), format, name);
	SEND_ROW(exporter, TABLE_BRANCH_TYPES, INTEGER(type), TEXT(text));
}

void entities__send_branch_types(struct exporter *exporter)
{
	static const struct {
		unsigned int flags;
		const char *name;
	} types[] = {
		{ 0, "no branch" },
		{ BRANCH | BRANCH_CALL, "call" },
		{ BRANCH | BRANCH_RETURN, "return" },
		{ BRANCH | BRANCH_CONDITIONAL, "conditional jump" },
		{ BRANCH, "unconditional jump" },
		{ BRANCH | BRANCH_CALL | BRANCH_INTERRUPT, "software interrupt" },
		{ BRANCH | BRANCH_RETURN | BRANCH_INTERRUPT, "return from interrupt" },
		{ BRANCH | BRANCH_CALL | BRANCH_SYSCALL, "system call" },
		{ BRANCH | BRANCH_RETURN | BRANCH_SYSCALL, "return from system call" },
		{ BRANCH | BRANCH_ASYNC, "asynchronous branch" },
		{ BRANCH | BRANCH_CALL | BRANCH_ASYNC | BRANCH_INTERRUPT, "hardware interrupt" },
		{ BRANCH | BRANCH_TX_ABORT, "transaction abort" },
		{ BRANCH | BRANCH_TRACE_BEGIN, "trace begin" },
		{ BRANCH | BRANCH_TRACE_END, "trace end" },
		{ BRANCH | BRANCH_CALL | BRANCH_VM_ENTRY, "vm entry" },
		{ BRANCH | BRANCH_CALL | BRANCH_VM_EXIT, "vm exit" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(types); i++)
		send_branch_type(exporter, types[i].flags, "%s", types[i].name);
	for (size_t i = 0; i < ARRAY_SIZE(types); i++) {
		unsigned int flags = types[i].flags;

		if (flags == BRANCH || (flags & (BRANCH_TRACE_BEGIN | BRANCH_TRACE_END)))
			continue;
		send_branch_type(exporter, flags | BRANCH_TRACE_BEGIN, "trace begin / %s",
				 types[i].name);
		send_branch_type(exporter, flags | BRANCH_TRACE_END, "%s / trace end",
				 types[i].name);
	}
}
