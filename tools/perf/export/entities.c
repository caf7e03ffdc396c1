// SPDX-License-Identifier: GPL-2.0-or-later
/* The things that rows refer to. Each gets its row when first needed, as under perf. */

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

int64_t entities__machine(struct exporter *exporter, struct machine *machine)
{
	if (!machine->row_id) {
		machine->row_id = NEXT_ID(exporter, TABLE_MACHINES);
		SEND_ROW(exporter, TABLE_MACHINES, INTEGER(machine->row_id), INTEGER(machine->pid),
			 TEXT(""));
	}
	return machine->row_id;
}

static void send_thread(struct exporter *exporter, struct thread *thread)
{
	int64_t machine_id = entities__machine(exporter, thread->machine);

	if (thread->row_id)
		return;
	thread->row_id = NEXT_ID(exporter, TABLE_THREADS);
	SEND_ROW(exporter, TABLE_THREADS, INTEGER(thread->row_id), INTEGER(machine_id),
		 INTEGER(thread->leader->row_id), INTEGER(thread->pid), INTEGER(thread->tid));
}

static void send_comm(struct exporter *exporter, struct comm *comm, const struct thread *thread)
{
	if (comm->row_id)
		return;
	comm->row_id = NEXT_ID(exporter, TABLE_COMMS);
	SEND_ROW(exporter, TABLE_COMMS, INTEGER(comm->row_id), TEXT(comm->name),
		 INTEGER(thread->row_id), INTEGER(comm->start_time), INTEGER(comm->exec));
}

int64_t entities__exec_comm(struct exporter *exporter, struct thread *thread, struct comm *comm)
{
	struct thread *leader = thread->leader;
	struct thread *members[] = { leader, thread };

	send_thread(exporter, leader);
	send_comm(exporter, comm, leader);
	for (size_t i = 0; i < ARRAY_SIZE(members); i++) {
		int64_t id;

		send_thread(exporter, members[i]);
		if (hash__find(&exporter->comm_threads, comm->row_id, members[i]->row_id))
			continue;
		rows__fail(exporter, hash__put(&exporter->comm_threads, comm->row_id,
					       members[i]->row_id, comm));
		id = NEXT_ID(exporter, TABLE_COMM_THREADS);
		SEND_ROW(exporter, TABLE_COMM_THREADS, INTEGER(id), INTEGER(comm->row_id),
			 INTEGER(members[i]->row_id));
	}
	return comm->row_id;
}

int64_t entities__thread(struct exporter *exporter, struct thread *thread)
{
	if (!thread)
		return 0;
	if (!thread->row_id || !thread->leader->exec_comm->row_id)
		entities__exec_comm(exporter, thread, thread->leader->exec_comm);
	send_comm(exporter, thread->comm, thread);
	return thread->row_id;
}

int64_t entities__dso(struct exporter *exporter, struct dso *dso)
{
	char id[BUILD_ID_TEXT_SIZE];
	int64_t machine_id;

	if (!dso || dso->row_id)
		return dso ? dso->row_id : 0;
	machine_id = entities__machine(exporter, dso->machine);
	dso->row_id = NEXT_ID(exporter, TABLE_DSOS);
	SEND_ROW(exporter, TABLE_DSOS, INTEGER(dso->row_id), INTEGER(machine_id),
		 TEXT(dso->short_name), TEXT(dso->long_name),
		 TEXT(build_id__format(&dso->build_id, id)));
	return dso->row_id;
}

int64_t entities__new_symbol(struct exporter *exporter, struct symbol *symbol)
{
	const struct session_options *options = session__options(exporter->session);
	int64_t dso_id = entities__dso(exporter, symbol->dso);

	if (options->jobs > 1 && (options->calls || options->call_chains) && !symbol->unnamed)
		line_loader__add(&exporter->lines, symbol);
	symbol->row_id = NEXT_ID(exporter, TABLE_SYMBOLS);
	SEND_ROW(exporter, TABLE_SYMBOLS, INTEGER(symbol->row_id), INTEGER(dso_id),
		 INTEGER(symbol->start), INTEGER(symbol->end), INTEGER(symbol->binding),
		 TEXT(symbol->name));
	return symbol->row_id;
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
