/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * How the software engine gets into a running process, and out again. The keeper
 * (record/attach/) does both with ptrace, and does not trace the process in between.
 *
 * In: it stops every thread, maps a struct attachment followed by the engine's image, and
 * runs one thread from the image's entry with the attachment in rdi. That prepares all
 * that can fail, and is then "parked": it waits in ATTACH_PARK_CALL. Every thread is
 * started at @thread_entry, with its struct attached_thread in rdi and all signals blocked.
 *
 * Out: a thread that is let go fills in a struct native_state, and parks with that in r9. When
 * all have, the keeper runs one from @unload_entry until it parks again, unmaps the attachment,
 * and gives each thread its state.
 *
 * A SIGSEGV that is queued with the attachment as its value tells a thread to leave.
 *
 * An exec removes the engine, so the thread first asks ENGINE_EXEC, with the path. By the time
 * of the answer, which carries nothing, the keeper traces it, and will attach to the new program.
 * If the exec fails, ATTACH_NO_EXEC_CALL says so.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "abi/engine.h"

/* System calls, whose first argument is the attachment. */
#define ATTACH_NO_EXEC_CALL 39 /* getpid */
#define ATTACH_PARK_CALL 271 /* ppoll of no descriptors */

/* Results with which the kernel tells itself to make an interrupted call again. */
enum kernel_restart {
	RESTART_IF_ALLOWED = -512, /* unless a handler without SA_RESTART runs */
	RESTART_ALWAYS = -513,
	RESTART_IF_UNHANDLED = -514, /* unless any handler runs */
	RESTART_REMAINDER = -516, /* the same, but restart_syscall waits the rest of the time */
};

static inline bool is_kernel_restart(long result)
{
	return (result <= RESTART_IF_ALLOWED && result >= RESTART_IF_UNHANDLED) ||
	       result == RESTART_REMAINDER;
}

/* A thread as the program knows it. The engine never touches its other registers. */
struct native_state {
	uint64_t general[16]; /* in the order of their encoding: rax, rcx, rdx, ... */
	uint64_t rip, rflags, signal_mask;
	/* 0, or an enum kernel_restart: rip is at the interrupted call, and rax is its number. */
	int64_t restart;
};

struct attached_thread {
	struct native_state state;
	uint64_t engine_thread, stack_top; /* written by the engine */
};

struct attached_mapping {
	struct engine_mapping mapping;
	enum engine_code_source source;
};

struct attachment {
	uint64_t token; /* random, so that the keeper can tell that this is still here */
	uint64_t size; /* of the mapping that it starts; 0 if another process still needs that */
	uint64_t address, image; /* of this, and of the engine; a stack ends at the second */
	uint64_t threads, mappings; /* the arrays' addresses; the leader is the first thread */
	uint32_t thread_count, mapping_count;
	int32_t keeper_pid; /* 0 if the process cannot see it */
	char name[16];

	/* Written by the engine. */
	int32_t owner; /* the process's own pid, which one that only shares its memory has not */
	enum engine_obstacle obstacle; /* why it could not prepare, or 0 */
	int32_t recorder_socket; /* for the keeper to copy; the leader closes it */
	uint64_t thread_entry, unload_entry;
	/*
	 * Where the program's system calls return to. To get a thread out of one, the keeper
	 * lets it return an enum kernel_restart.
	 */
	uint64_t call_return;
	bool abandoned; /* the keeper did not come, so the threads leave by themselves */
};
