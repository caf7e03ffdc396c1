// SPDX-License-Identifier: GPL-2.0-or-later
/* Each question defines "tops", with a row for each thread, and FRAMES_OF_TOPS does the rest. */
#include "report/ask/stacks.h"

#include "report/ask/syscalls.h"

#define TOPS \
	"tops(thread_id, thread_name, path_id, state, syscall_id, blocked_time, last_id, flags)"

/* Takes the limit on frames twice. */
#define FRAMES_OF_TOPS                                                                          \
	"numbered AS MATERIALIZED (SELECT *, row_number() OVER () AS top FROM tops),\n"         \
	"frames(top, depth, id) AS (\n"                                                         \
	"  SELECT top, 0, path_id FROM numbered\n"                                              \
	"  UNION ALL\n"                                                                         \
	"  SELECT top, depth + 1, parent_id FROM frames JOIN main.call_paths p USING (id)\n"    \
	"  WHERE parent_id > 1 AND parent_id < id AND (%lld < 0 OR depth + 1 < %lld))\n"        \
	"SELECT t.pid, t.tid, thread_name AS name, state,\n"                                    \
	"       " SYSCALL_TEXT " AS syscall,\n"                                                 \
	"       s.path, blocked_time, r.depth, y.name AS function, y.dso,\n"                    \
	"       " SOURCE_OF_F " AS source, n.flags\n"                                           \
	"FROM frames r JOIN numbered n USING (top) LEFT JOIN threads t ON t.id = n.thread_id\n" \
	"LEFT JOIN main.syscalls s ON s.id = n.syscall_id\n"                                    \
	"LEFT JOIN main.call_paths p ON p.id = r.id AND p.id > 1\n"                             \
	"LEFT JOIN symbols_view y ON y.id = p.symbol_id\n"                                      \
	"LEFT JOIN last_frames f ON f.last_stack_id = n.last_id AND f.depth = r.depth\n"        \
	"ORDER BY t.pid, t.tid, top, r.depth"

/* The name of the thread whose id is @thread at @time, or else that of its program. */
#define NAME_AT(thread, comm, time)                                                  \
	"coalesce((SELECT comm FROM comms WHERE c_thread_id = " thread " AND id > 0" \
	" AND c_time <= " time " ORDER BY id DESC),\n"                               \
	"           (SELECT comm FROM comms WHERE id = " comm "))"

int stacks__at_end(struct question *question, bool with_ended, int64_t depth, sqlite3_stmt **rows)
{
	/* Without system calls, the function that a thread exits in says how it did so. */
	return question__prepare(
		question, rows,
		"WITH RECURSIVE ends AS MATERIALIZED (\n"
		"  SELECT l.*, t.process_id, s.duration,\n"
		"         CASE WHEN s.name NOT NULL THEN s.name WHEN NOT exited THEN NULL\n"
		"              WHEN y.name IN ('_exit', '_Exit') THEN 'exit_group'\n"
		"              WHEN y.name IN ('start_thread', 'clone', '__clone', 'clone3', '__clone3')\n"
		"              THEN 'exit' END AS last_call\n"
		"  FROM last_stacks l LEFT JOIN threads t ON t.id = l.thread_id\n"
		"  LEFT JOIN main.syscalls s ON s.id = l.syscall_id\n"
		"  LEFT JOIN main.call_paths p ON p.id = l.call_path_id\n"
		"  LEFT JOIN symbols y ON y.id = p.symbol_id),\n" TOPS " AS (\n"
		"  SELECT thread_id, thread_name, call_path_id,\n"
		"         CASE WHEN last_call IN ('exit', 'exit_group') THEN 'exiting'\n"
		"              WHEN in_kernel THEN 'blocked'\n"
		"              WHEN thread_id IN (SELECT thread_id FROM main.crashes) THEN 'crashed'\n"
		"              ELSE 'running' END, syscall_id,\n"
		"         iif(in_kernel AND coalesce(last_call, '') NOT IN ('exit', 'exit_group'),\n"
		"             coalesce(duration, time - last_branch_time), NULL), id, NULL\n"
		"  FROM ends WHERE %d OR id = (SELECT id FROM ends ORDER BY time DESC, id DESC)\n"
		"    OR last_call IS NOT 'exit' AND process_id NOT IN (\n"
		"      SELECT process_id FROM ends WHERE last_call = 'exit_group' AND process_id NOT IN\n"
		"        (SELECT process_id FROM ends ORDER BY time DESC, id DESC LIMIT 1))),\n" FRAMES_OF_TOPS,
		with_ended, (long long)depth, (long long)depth);
}

/*
 * Of the calls that are open, the newest is the innermost, unless some are those of parked
 * coroutines. Then the thread's next branch says which one it runs.
 */
int stacks__at_time(struct question *question, int64_t time, int64_t depth, sqlite3_stmt **rows)
{
	long long now = time;

	/* clang-format off */
	return question__prepare(
		question, rows,
		"WITH RECURSIVE moment(now) AS (SELECT %lld),\n"
		"waiting AS MATERIALIZED (\n"
		"  SELECT *, max(id) FROM syscalls WHERE time <= %lld AND time + duration > %lld\n"
		"  GROUP BY thread_id),\n"
		"open AS MATERIALIZED (\n"
		"  SELECT id, thread_id, comm_id, call_path_id, call_id, parent_id, flags FROM calls\n"
		"  WHERE id > 0 AND call_time <= %lld AND return_time > %lld),\n"
		"busy AS (\n"
		"  SELECT *, max(id), count(*) > 1 AS is_unsure FROM open\n"
		"  WHERE id NOT IN (SELECT parent_id FROM open)\n"
		"    AND thread_id NOT IN (SELECT thread_id FROM waiting) GROUP BY thread_id),\n"
		"decided AS MATERIALIZED (\n"
		"  SELECT *, iif(is_unsure, (SELECT call_path_id FROM main.samples s WHERE s.id > b.call_id\n"
		"                            AND s.thread_id = b.thread_id AND s.time > %lld AND s.flags != 0\n"
		"                            ORDER BY s.id LIMIT 1), call_path_id) AS path_id FROM busy b),\n"
		TOPS " AS (\n"
		"  SELECT thread_id, " NAME_AT("w.thread_id", "w.comm_id", "now") ",\n"
		"         call_path_id, 'blocked', id, now - time, NULL, NULL FROM waiting w, moment\n"
		"  UNION ALL\n"
		"  SELECT thread_id, " NAME_AT("d.thread_id", "d.comm_id", "now") ",\n"
		"         coalesce(path_id, call_path_id),\n"
		"         iif(EXISTS (SELECT 1 FROM main.syscall_totals), 'running', NULL), NULL, NULL, NULL,\n"
		"         iif(path_id IS NULL OR flags & 8, 'undecided', NULL) FROM decided d, moment),\n"
		FRAMES_OF_TOPS,
		now, now, now, now, now, now, (long long)depth, (long long)depth);
	/* clang-format on */
}

int stacks__in_call(struct question *question, int64_t call, int64_t depth, sqlite3_stmt **rows)
{
	/* clang-format off */
	return question__prepare(
		question, rows,
		"WITH RECURSIVE longest AS MATERIALIZED (\n"
		"  SELECT * FROM syscalls ORDER BY duration DESC, id LIMIT 1),\n"
		TOPS " AS (\n"
		"  SELECT thread_id, " NAME_AT("l.thread_id", "l.comm_id", "l.time") ",\n"
		"         call_path_id, 'blocked', id, duration, NULL, NULL FROM longest l\n"
		"  UNION ALL\n"
		"  SELECT thread_id, " NAME_AT("c.thread_id", "c.comm_id", "c.call_time") ",\n"
		"         call_path_id, 'running', NULL, NULL, NULL, iif(flags & 8, 'undecided', NULL)\n"
		"  FROM calls c WHERE id = %lld AND NOT EXISTS (SELECT 1 FROM longest)),\n"
		FRAMES_OF_TOPS,
		(long long)call, (long long)depth, (long long)depth);
	/* clang-format on */
}
