// SPDX-License-Identifier: GPL-2.0-or-later
/* The rows of remarks, system calls and last stacks. No filter leaves any of them out. */
#include <string.h>

#include "abi/remark.h"
#include "base/text.h"
#include "export/exporter.h"
#include "source/source_file.h"

#define ERRNO_MAX 4095
#define LAST_FRAMES_MAX (1 << 18)

struct syscall_total {
	int64_t path_id;
	const char *name;
	uint64_t calls, errors, time;
};

static struct value integer_if(bool is_known, uint64_t value)
{
	return is_known ? INTEGER(value) : TEXT(NULL);
}

/* Like entities__path(), for a row that a database of totals has too. */
static int64_t remark_rows__path(struct exporter *exporter, const struct call_path *path)
{
	const struct export_filter *filter = exporter->filter.options;
	struct hash *needed = &exporter->needed_paths;

	if (!path || !filter->no_samples || !filter->no_calls)
		return entities__path(exporter, path);
	/* A database of totals gets its paths at the end, and not all of them. */
	for (const struct call_path *up = path; up && !hash__find(needed, up->id, 0);
	     up = up->parent)
		rows__fail(exporter, hash__put(needed, up->id, 0, exporter));
	return (int64_t)path->id;
}

void remark_rows__send(struct exporter *exporter, const struct remark *remark)
{
	if (remark->type == REMARK_ARGUMENTS || remark->type == REMARK_RESULT)
		capture_rows__send(exporter, remark);
}

static bool has_failed(const struct syscall *call)
{
	return call->has_result && call->result < 0 && call->result >= -ERRNO_MAX;
}

static const char *error_name(const struct syscall *call)
{
	/* Only a tracer sees these. */
	static const char *const restarts[] = { "ERESTARTSYS", "ERESTARTNOINTR", "ERESTARTNOHAND",
						"ENOIOCTLCMD", "ERESTART_RESTARTBLOCK" };
	uint64_t restart = (uint64_t)SYSCALL_RESTARTS - call->result;

	if (!has_failed(call))
		return NULL;
	if (restart < ARRAY_SIZE(restarts))
		return restarts[restart];
	return strerrorname_np((int)-call->result) ?: "unknown";
}

static int add_to_total(struct exporter *exporter, const struct syscall *call, int64_t path_id)
{
	struct syscall_total *total = hash__find_or_add(&exporter->syscall_totals_by_key, path_id,
							(uintptr_t)call->name, &exporter->memory,
							sizeof(*total));

	if (!total || (!total->calls && vector__push(&exporter->syscall_totals, total)))
		return -ENOMEM;
	total->path_id = path_id;
	total->name = call->name;
	total->calls++;
	total->errors += has_failed(call);
	total->time += call->duration;
	return 0;
}

void remark_rows__send_syscall(struct exporter *exporter, const struct syscall *call)
{
	struct thread_ids ids = entities__thread(exporter, call->thread);
	int64_t path_id = remark_rows__path(exporter, call->path);
	int64_t id = NEXT_ID(exporter, TABLE_SYSCALLS);
	struct value args[SYSCALL_ARGS_MAX];

	for (size_t i = 0; i < ARRAY_SIZE(args); i++)
		args[i] = integer_if(i < call->arg_count, call->args[i]);
	SEND_ROW(exporter, TABLE_SYSCALLS, INTEGER(id), INTEGER(ids.thread_id), INTEGER(call->time),
		 integer_if(call->has_duration, call->duration), INTEGER(call->number),
		 TEXT(call->name), args[0], args[1], args[2], args[3], args[4], args[5],
		 TEXT(call->paths[0]), TEXT(call->paths[1]),
		 integer_if(call->has_result, call->result), TEXT(error_name(call)),
		 INTEGER(path_id), INTEGER(call->call_id), INTEGER(call->sample_id),
		 INTEGER(ids.comm_id));
	exporter->is_exiting = !call->has_result && text__after(call->name, "exit");
	rows__fail(exporter, add_to_total(exporter, call, path_id));
}

/* Their lines wait for the end, when the debug data has been read. */
static void keep_frames(struct exporter *exporter, int64_t id, const struct last_stack *last)
{
	for (size_t depth = 0; depth < last->site_count; depth++)
		if (last->sites[depth].symbol && exporter->last_frames.count < LAST_FRAMES_MAX)
			rows__fail(exporter, vector__push(&exporter->last_frames,
							  (struct last_frame){
								  id, depth, last->sites[depth] }));
}

void remark_rows__send_last_stack(struct exporter *exporter, const struct last_stack *last)
{
	struct thread_ids ids = entities__thread(exporter, last->thread);
	int64_t path_id = remark_rows__path(exporter, last->path);
	int64_t id = NEXT_ID(exporter, TABLE_LAST_STACKS);

	SEND_ROW(exporter, TABLE_LAST_STACKS, INTEGER(id), INTEGER(ids.thread_id),
		 INTEGER(last->time), INTEGER(path_id), INTEGER(last->call_id),
		 TEXT(last->thread->comm->name),
		 integer_if(last->last_branch_time, last->last_branch_time),
		 INTEGER(last->in_kernel),
		 integer_if(last->in_syscall, exporter->last_id[TABLE_SYSCALLS]),
		 INTEGER(last->exits), INTEGER(ids.comm_id));
	/* Most threads end by exiting, and a hang is never among those. */
	if (!last->in_syscall || !exporter->is_exiting)
		keep_frames(exporter, id, last);
}

void remark_rows__send_totals(struct exporter *exporter)
{
	vector__for_each(frame, &exporter->last_frames) {
		struct source_line source = location__users_line(frame->site);

		if (source.file)
			SEND_ROW(exporter, TABLE_LAST_FRAMES,
				 INTEGER(NEXT_ID(exporter, TABLE_LAST_FRAMES)),
				 INTEGER(frame->stack_id), INTEGER(frame->depth), TEXT(source.file),
				 INTEGER(source.line));
	}
	vector__for_each(each, &exporter->syscall_totals) {
		const struct syscall_total *total = *each;
		int64_t id = NEXT_ID(exporter, TABLE_SYSCALL_TOTALS);

		SEND_ROW(exporter, TABLE_SYSCALL_TOTALS, INTEGER(id), INTEGER(total->path_id),
			 TEXT(total->name), INTEGER(total->calls), INTEGER(total->errors),
			 INTEGER(total->time));
	}
}
