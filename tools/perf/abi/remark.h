/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A remark is what the software engine knows about one place in a thread's trace, and
 * branches cannot tell. Its time puts it exactly between two of the thread's branches.
 *
 * Stock perf refuses a record of an unknown type, and shows every sample. So a remark is
 * stored as a PERF_RECORD_READ, which perf skips. After that record's pid, tid and a count
 * of 0 come REMARK_MAGIC as a u32, the type and the payload's size as u16, and the payload.
 */
#pragma once

#define REMARK_MAGIC 0x4b4d5250

/* Recordings hold these numbers, so new ones go at the end. A reader skips what it does not know. */
enum remark_type {
	REMARK_SYSCALL = 1, /* struct syscall_remark */
	REMARK_STACK_HINT = 8, /* struct stack_hint */
	REMARK_ARGUMENTS = 16, /* this and the next: struct capture, of abi/watch.h */
	REMARK_RESULT,
	/* A jump has left the call that --only traces. If it may go on, the payload is a key. */
	REMARK_WINDOW_LEFT,
	REMARK_WINDOW_RESUMED, /* payload: that key, of 8 bytes */
	REMARK_OPEN_CALLS = 32, /* see OPEN_CALLS_MAX */
};

enum syscall_state {
	SYSCALL_RETURNED,
	SYSCALL_UNDER_WAY, /* a later remark with the same start says more, if there is one */
	SYSCALL_LEFT, /* the thread's trace ends in it */
};

/*
 * It stands before the thread's next branch. @arg_count arguments of 8 bytes follow it, and
 * then the paths, each with a NUL.
 */
struct syscall_remark {
	unsigned long long start; /* the remark's own time is the end */
	long long result; /* if it has returned */
	int number;
	unsigned char state, arg_count;
	unsigned short reserved;
};

/* The result of a call that is made again after a signal handler, as the kernel numbers it. */
#define SYSCALL_RESTARTS (-512)
/* A longer path is cut, and "..." is added. */
#define SYSCALL_PATH_MAX 2000

/*
 * The stack of a thread that was attached to, before its first branch: for each frame an address
 * of 8 bytes, innermost first. They are return addresses, but for those with OPEN_CALL_IS_EXACT:
 * the first, and for each signal the handler's way back and then the interrupted place.
 */
#define OPEN_CALLS_MAX 8000
#define OPEN_CALL_IS_EXACT (1ULL << 63)
