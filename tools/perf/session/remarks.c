// SPDX-License-Identifier: GPL-2.0-or-later
#include "session/remarks.h"

#include <string.h>

#include "abi/remark.h"
#include "base/cursor.h"

/* The types of remarks that the session makes itself. A recording's types have 16 bits. */
enum { TRACEPOINT_SYSCALL = UINT16_MAX + 1, THREAD_EXITS, TRACE_ENDS };

struct waiting_remark {
	struct place_request request; /* first, since the stack frees it */
	struct remarks *remarks;
	struct remark remark;
	_Alignas(8) char payload[];
};

static int deliver(struct remarks *remarks, const struct remark *remark,
		   const struct stack_place *place)
{
	struct session_sink *sink = remarks->output->sink;

	switch (remark->type) {
	case REMARK_SYSCALL:
		return syscalls__take_remark(&remarks->syscalls, remark);
	case TRACEPOINT_SYSCALL:
		return syscalls__take_tracepoint(&remarks->syscalls, remark);
	case THREAD_EXITS:
	case TRACE_ENDS:
		return syscalls__end_thread(&remarks->syscalls, remark, place,
					    remark->type == THREAD_EXITS);
	default:
		return sink->remark ? sink->remark(sink, remark) : 0;
	}
}

static int take_place(struct place_request *request, const struct stack_place *place)
{
	struct waiting_remark *waiting = container_of(request, struct waiting_remark, request);

	if (place->path) {
		waiting->remark.path = place->path;
		waiting->remark.call_id = place->call_id;
		waiting->remark.sample_id = place->sample;
	}
	return deliver(waiting->remarks, &waiting->remark, place);
}

static int place(struct remarks *remarks, struct remark remark)
{
	struct call_stack *calls = thread_stacks__find(remarks->stacks, remark.thread);
	struct waiting_remark *waiting;

	remark.sample_id = remarks->output->sample_id;
	if (!calls)
		return deliver(remarks, &remark, &(struct stack_place){ 0 });
	waiting = malloc(sizeof(*waiting) + remark.size);
	if (!waiting)
		return -ENOMEM;
	if (remark.size)
		remark.payload = memcpy(waiting->payload, remark.payload, remark.size);
	waiting->request = (struct place_request){
		.answer = take_place, .skips_kernel = remark.type == TRACEPOINT_SYSCALL
	};
	waiting->remarks = remarks;
	waiting->remark = remark;
	return call_stack__find_place(calls, &waiting->request);
}

void remarks__init(struct remarks *remarks, struct thread_stacks *stacks)
{
	remarks->stacks = stacks;
	remarks->output = stacks->output;
	syscalls__init(&remarks->syscalls, stacks->output);
}

void remarks__free(struct remarks *remarks)
{
	syscalls__free(&remarks->syscalls);
}

static int take_open_calls(struct remarks *remarks, struct thread *thread,
			   const struct record *record)
{
	struct call_stack *calls = thread_stacks__get(remarks->stacks, thread);
	int err = calls ? 0 : -ENOMEM;
	uint64_t frame;

	for (size_t at = 0; !err && at + sizeof(frame) <= record->remark.size;
	     at += sizeof(frame)) {
		memcpy(&frame, (const char *)record->remark.payload + at, sizeof(frame));
		err = call_stack__add_first_frame(calls, frame & ~OPEN_CALL_IS_EXACT,
						  !(frame & OPEN_CALL_IS_EXACT));
	}
	return err;
}

static int take_stack_hint(struct remarks *remarks, const struct thread *thread,
			   const struct record *record)
{
	struct call_stack *calls = thread_stacks__find(remarks->stacks, thread);
	struct stack_hint hint;

	if (!calls || record->remark.size < sizeof(hint))
		return 0;
	memcpy(&hint, record->remark.payload, sizeof(hint));
	return call_stack__hint(calls, &hint);
}

static int take_window(struct remarks *remarks, struct thread *thread, const struct record *record)
{
	struct cursor payload = cursor__over(record->remark.payload, record->remark.size);
	struct call_stack *calls = thread_stacks__get(remarks->stacks, thread);
	uint64_t key = cursor__u64(&payload);
	int err;

	if (!calls)
		return -ENOMEM;
	if (record->remark.type == REMARK_WINDOW_LEFT)
		err = call_stack__leave_window(calls, key);
	else
		err = call_stack__resume_window(calls, key, record->time);
	return err ?: thread_stacks__release_samples(remarks->stacks);
}

int remarks__take_record(struct remarks *remarks, struct thread *thread,
			 const struct record *record)
{
	unsigned int type = record->remark.type;
	bool has_stack = thread->machine->pid == HOST_PID;

	if ((type == REMARK_WINDOW_LEFT || type == REMARK_WINDOW_RESUMED) && has_stack)
		return take_window(remarks, thread, record);
	if (type == REMARK_OPEN_CALLS && has_stack)
		return take_open_calls(remarks, thread, record);
	if (type == REMARK_STACK_HINT)
		return take_stack_hint(remarks, thread, record);
	return place(remarks, (struct remark){ .type = record->remark.type,
					       .payload = record->remark.payload,
					       .size = record->remark.size,
					       .thread = thread,
					       .time = record->time });
}

/* The part of a sample's path that is the program's; NULL if there is none. */
static const struct call_path *user_path(const struct call_path *path)
{
	while (path && path->parent &&
	       (path->symbol ? path->symbol->dso->is_kernel :
			       !path->ip || is_kernel_address(path->ip)))
		path = path->parent;
	return path && path->parent ? path : NULL;
}

int remarks__take_tracepoint(struct remarks *remarks, const struct sample *sample)
{
	struct syscall_tracepoint fields;

	if (!remarks->output->sink->syscall || !syscall_tracepoint__read(&fields, sample))
		return 0;
	return place(remarks, (struct remark){ .type = TRACEPOINT_SYSCALL,
					       .payload = &fields,
					       .size = sizeof(fields),
					       .thread = sample->thread,
					       .time = sample->time,
					       .path = user_path(sample->path) });
}

int remarks__end_thread(struct remarks *remarks, struct thread *thread, uint64_t time)
{
	return place(remarks,
		     (struct remark){ .type = THREAD_EXITS, .thread = thread, .time = time });
}

int remarks__end(struct remarks *remarks, uint64_t time)
{
	struct remark end = { .type = TRACE_ENDS,
			      .time = thread_stacks__end_time(remarks->stacks, time) };
	int err = 0;

	for (size_t i = 0; !err && i < remarks->stacks->by_thread.count; i++) {
		const struct call_stack *calls = remarks->stacks->by_thread.items[i];

		end.thread = calls ? call_stack__thread(calls) : NULL;
		if (calls)
			err = place(remarks, end);
	}
	for (size_t i = 0; !err && i < remarks->syscalls.threads.count; i++) {
		end.thread = remarks->syscalls.threads.items[i]->call.thread;
		if (!thread_stacks__find(remarks->stacks, end.thread))
			err = place(remarks, end);
	}
	return err;
}
