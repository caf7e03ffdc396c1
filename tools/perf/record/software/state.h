/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What the recorder knows while it records with the software engine.
 *
 * The recorder is the perf-db process. A tracee is one process that runs under
 * the engine. Its "own" ids are those of its pid namespace; the others are as
 * the recorder sees them, and go into the recording.
 */
#pragma once

#include "record/attach/keeper.h"
#include "record/launch/core_file.h"
#include "record/software/binaries.h"
#include "record/software/channel.h"
#include "record/software/encoder.h"
#include "record/watch/watcher.h"

/* The system call that a thread is in. */
struct open_syscall {
	VECTOR(uint8_t) remark; /* a struct syscall_remark and what follows it; empty if none */
	uint64_t address; /* of its instruction */
	bool is_announced; /* the recording says that it is under way */
};

struct tracee_thread {
	struct tracee *tracee;
	int32_t tid, own_tid;
	struct thread_log log; /* closed once the thread has ended */
	struct encoder encoder;
	uint64_t split_at; /* the time of the newest split of its trace */
	struct open_syscall syscall;
	/* The program that it is trying to run untraced, and why; or NULL. */
	char *untraced_path;
	enum engine_obstacle obstacle;
};

/* The jitdump that a process has mapped last. */
struct mapped_jit_dump {
	char *note_key; /* NULL if there is none */
	int fd; /* valid if there is a @note_key */
	size_t saved_size; /* what the recording has of it */
};

struct tracee {
	struct software *software;
	int socket; /* or -1 */
	pid_t pid, own_pid; /* 0 until its first thread has asked for a log */
	pid_t parent_pid, parent_tid; /* the recorder's pid, for the command itself */
	uint64_t forked_at; /* 0 for the command itself */
	time_t started; /* 0 unless it was attached to */
	uint64_t mapped_at; /* the time of its newest MMAP record */
	uint64_t thread_ended_at; /* the time of its newest EXIT record */
	bool ended_cleanly; /* the engine has sent ENGINE_END */
	bool generates_code; /* it has run code that no file holds, so it may have a perf map */
	bool has_markers; /* so its threads count their instructions */
	char name[16]; /* of its first thread */

	/* The first is the leader, which lasts as long as the process, as it does in the kernel. */
	VECTOR(struct tracee_thread *) threads;
	struct mapped_code code;
	struct mapped_jit_dump jit_dump;
	struct found_process found; /* empty but while the engine enters, after an attach */
	struct core_image core; /* empty until it crashes under --core */
};

struct slow_call {
	const char *function;
	char *arguments; /* as text, or NULL */
	int32_t tid;
	uint64_t end, duration;
	uint64_t kept_duration; /* what the ring held of it */
	bool has_returned;
};

/* Those that --trigger has caught. */
struct slow_calls {
	uint64_t count, announced;
	uint64_t announced_at;
	VECTOR(struct slow_call) waiting; /* for their notices */
	struct hash arguments; /* of the timed calls that are open, by pid and id */
};

struct software {
	const struct record_options *options;
	const char *engine; /* the path of its program */
	const char *program; /* the path of the command's, or NULL if there is none */
	struct output output;
	struct binaries binaries;
	struct watcher watcher;
	struct slow_calls slow_calls;
	struct calibration clock;
	struct hash code_files; /* see struct mapped_code */
	int vdso; /* a file with the vdso's image; -1 until one is mapped */
	size_t jit_dumps_size; /* of all that the recording has */
	size_t backlog_size; /* of all threads */
	VECTOR(struct tracee *) tracees; /* those that have not ended, in no order */
	uint64_t log_bytes_read; /* from all threads, in this round */
	pid_t command_pid; /* 0 until the command is started */
	struct keeper keeper; /* started only for a window: see window.h */
	uint64_t window_end; /* 0 until it has begun */
	time_t started;
	int32_t made_up_tids; /* how many were given to threads of other pid namespaces */
	bool ran; /* the engine has loaded at least one program */
	bool has_traced; /* some thread has entered its code unmuted */
	bool crashed; /* the recording has crash notes */
	bool warned_of_late_counters, warned_of_depth, warned_of_sites, warned_of_suspended;
	struct error *error;
};
