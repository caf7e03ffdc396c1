// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A result comes from the return instruction, which after a tail call is another function's.
 * So each call is remembered from its arguments on. If the flight recorder has dropped those,
 * they may come again after the result.
 */
#include "abi/remark.h"
#include "base/text.h"
#include "data/format/capture.h"
#include "export/exporter.h"

/* How many calls are remembered by their ids, for those that wait in a coroutine. */
#define RECENT_CALLS (4 * SUSPENDED_CALLS_MAX)

struct captured_call {
	const struct thread *process;
	uint64_t id; /* the engine's */
	uint64_t call_id; /* of its row; 0 if the trace does not show it */
	struct symbol *function;
	bool has_arguments;
};

static void send_value(struct exporter *exporter, const struct remark *remark,
		       const struct captured_call *call, const struct capture_reader *reader)
{
	static const char *const types[] = { [CAPTURED_NULL] = NULL,
					     [CAPTURED_INTEGER] = "int",
					     [CAPTURED_POINTER] = "pointer",
					     [CAPTURED_TEXT] = "str",
					     [CAPTURED_CUT_TEXT] = "cut str" };
	enum captured_kind kind = reader->value.kind < ARRAY_SIZE(types) ? reader->value.kind :
									   CAPTURED_NULL;
	int64_t thread_id = entities__thread(exporter, remark->thread).thread_id;
	int64_t symbol_id = entities__symbol(exporter, call->function);
	int64_t id = NEXT_ID(exporter, TABLE_CAPTURES);
	char *text = kind >= CAPTURED_TEXT ? text__from_bytes(reader->bytes, reader->value.size) :
					     NULL;
	bool is_number = kind == CAPTURED_INTEGER || kind == CAPTURED_POINTER;
	char name[16] = "return";

	if (kind >= CAPTURED_TEXT && !text)
		rows__fail(exporter, -ENOMEM);
	if (reader->value.position != POSITION_RESULT)
		snprintf(name, sizeof(name), "arg%u", reader->value.position);
	SEND_ROW(exporter, TABLE_CAPTURES, INTEGER(id),
		 call->call_id ? INTEGER(call->call_id) : TEXT(NULL), INTEGER(thread_id),
		 INTEGER(remark->time), INTEGER(symbol_id), TEXT(name),
		 is_number ? INTEGER(reader->integer) : TEXT(text), TEXT(types[kind]));
	free(text);
}

static struct captured_call find_call(const struct remark *remark, const struct capture *capture)
{
	struct symbol *symbol =
		thread__resolve(remark->thread, ADDRESS_USER, capture->function, NULL).symbol;
	bool is_innermost = remark->path && symbol && remark->path->symbol == symbol->function;

	return (struct captured_call){ remark->thread->leader, capture->id,
				       is_innermost ? remark->call_id : 0, symbol, false };
}

static struct captured_call *find_slot(struct exporter *exporter, const void *owner, uint64_t index)
{
	return hash__find_or_add(&exporter->captured_calls, (uintptr_t)owner, index,
				 &exporter->memory, sizeof(struct captured_call));
}

void capture_rows__send(struct exporter *exporter, const struct remark *remark)
{
	struct capture_reader reader = capture_reader__over(remark->payload, remark->size);
	const struct capture *capture = &reader.capture;
	struct captured_call *call, *recent;

	if (reader.rest.overrun || reader.capture.depth >= WATCHED_CALLS_MAX)
		return;
	call = find_slot(exporter, remark->thread, capture->depth);
	recent = find_slot(exporter, NULL, hash__mix(capture->id, 0) % RECENT_CALLS);
	if (!call || !recent) {
		rows__fail(exporter, -ENOMEM);
		return;
	}
	if (recent->id == capture->id && recent->process == remark->thread->leader)
		*call = *recent;
	else if (call->id != capture->id || !call->process)
		*call = find_call(remark, capture);
	if (remark->type == REMARK_ARGUMENTS && call->has_arguments)
		return;
	call->has_arguments |= remark->type == REMARK_ARGUMENTS;
	*recent = *call;
	while (capture_reader__next(&reader))
		send_value(exporter, remark, call, &reader);
}
