/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Which registers are the arguments of a system call. The others hold what the program left
 * there, which may be its data, so they are not kept. The numbers are those of x86-64, whatever
 * machine reads the recording.
 */
#pragma once

#include <stdint.h>

#define SYSCALL_ARGS_MAX 6
#define SYSCALL_ARG_BIT(index) (1U << (index))
#define SYSCALL_ARGS_FROM(index) (~0U << (index))

/* The most arguments that a system call of x86-64 takes. */
static inline unsigned int syscall_arg_count(long long number)
{
	enum { FIRST_UNUSED = 335, AFTER_UNUSED = 424 };
	/* clang-format off */
	static const unsigned char counts[] = {
		[0]     = 3, 3, 3, 1, 2, 2, 2, 3, 3, 6, 3, 2, 1, 4, 4, 0,  /* read */
		[16]    = 3, 4, 4, 3, 3, 2, 1, 5, 0, 5, 3, 3, 3, 3, 3, 3,  /* ioctl */
		[32]    = 1, 2, 0, 2, 2, 1, 3, 0, 4, 3, 3, 3, 6, 6, 3, 3,  /* dup */
		[48]    = 2, 3, 2, 3, 3, 4, 5, 5, 5, 0, 0, 3, 1, 4, 2, 1,  /* shutdown */
		[64]    = 3, 3, 4, 1, 2, 4, 5, 3, 3, 2, 1, 1, 2, 2, 3, 2,  /* semget */
		[80]    = 1, 1, 2, 2, 1, 2, 2, 1, 2, 3, 2, 2, 3, 3, 3, 1,  /* chdir */
		[96]    = 2, 2, 2, 1, 1, 4, 0, 3, 0, 1, 1, 0, 0, 2, 0, 0,  /* gettimeofday */
		[112]   = 0, 2, 2, 2, 2, 3, 3, 3, 3, 1, 1, 1, 1, 2, 2, 2,  /* setsid */
		[128]   = 4, 3, 2, 2, 2, 3, 1, 1, 2, 2, 2, 3, 2, 3, 2, 2,  /* rt_sigtimedwait */
		[144]   = 3, 1, 1, 1, 2, 2, 2, 1, 0, 0, 3, 2, 1, 5, 2, 1,  /* sched_setscheduler */
		[160]   = 2, 1, 0, 1, 2, 5, 2, 2, 1, 4, 2, 2, 1, 3, 2, 3,  /* setrlimit */
		[176]   = 2, 1, 5, 4, 3, 5, 5, 5, 3, 3, 0, 3, 5, 5, 5, 4,  /* delete_module */
		[192]   = 4, 4, 3, 3, 3, 2, 2, 2, 2, 1, 6, 3, 3, 1, 2, 1,  /* lgetxattr */
		[208]   = 5, 3, 3, 1, 3, 1, 4, 4, 5, 3, 1, 0, 4, 4, 3, 4,  /* io_getevents */
		[224]   = 2, 1, 1, 2, 2, 2, 4, 1, 4, 4, 3, 2, 5, 6, 3, 5,  /* timer_gettime */
		[240]   = 4, 1, 5, 5, 2, 3, 4, 5, 5, 4, 5, 3, 2, 0, 3, 2,  /* mq_open */
		[256]   = 4, 4, 3, 4, 5, 3, 4, 3, 4, 5, 3, 4, 3, 3, 6, 5,  /* migrate_pages */
		[272]   = 1, 2, 3, 6, 4, 4, 4, 6, 4, 6, 3, 2, 1, 4, 4, 2,  /* unshare */
		[288]   = 4, 4, 2, 1, 3, 2, 1, 4, 4, 4, 5, 5, 2, 5, 4, 5,  /* accept4 */
		[304]   = 3, 2, 1, 4, 2, 3, 6, 6, 5, 3, 3, 4, 5, 3, 3, 2,  /* open_by_handle_at */
		[320]   = 5, 3, 5, 1, 3, 3, 6, 6, 6, 4, 2, 1, 5, 6, 4,     /* kexec_file_load */
		[424]   = 4, 2, 6, 4, 3, 5, 2, 5, 3, 3, 2, 2, 3, 4, 3, 4,  /* pidfd_send_signal */
		[440]   = 5, 6, 5, 4, 3, 4, 2, 1, 2, 5, 4, 4, 4, 3, 4, 6,  /* process_madvise */
		[456]   = 4, 4, 4, 4, 4, 3, 3, 6, 6, 5, 4, 5, 5, 5,        /* futex_requeue */
	};
	/* clang-format on */

	if ((unsigned long long)number >= sizeof(counts) ||
	    (number >= FIRST_UNUSED && number < AFTER_UNUSED))
		return SYSCALL_ARGS_MAX;
	return counts[number];
}

/* These return a bit for each argument that the call ignores. */
static inline unsigned int futex_unused_args(uint32_t operation)
{
	enum { COUNT = 1 << 2, TIMEOUT = 1 << 3, SECOND_FUTEX = 1 << 4, BITS = 1 << 5 };
	enum { WAIT, WAKE, REQUEUE = 3, LOCK_PI = 6, UNLOCK_PI, TRYLOCK_PI, WAIT_BITSET };
	enum { WAKE_BITSET = 10, WAIT_REQUEUE_PI, LOCK_PI2 = 13, OPERATION_MASK = 127 };

	switch (operation & OPERATION_MASK) {
	case WAIT:
		return SECOND_FUTEX | BITS;
	case WAKE:
		return TIMEOUT | SECOND_FUTEX | BITS;
	case REQUEUE:
	case WAIT_REQUEUE_PI:
		return BITS;
	case LOCK_PI:
	case LOCK_PI2:
		return COUNT | SECOND_FUTEX | BITS;
	case UNLOCK_PI:
	case TRYLOCK_PI:
		return COUNT | TIMEOUT | SECOND_FUTEX | BITS;
	case WAIT_BITSET:
		return SECOND_FUTEX;
	case WAKE_BITSET:
		return TIMEOUT | SECOND_FUTEX;
	default:
		return 0;
	}
}

static inline unsigned int fcntl_unused_args(uint32_t command)
{
	enum { GETFD = 1, GETFL = 3, GETOWN = 9, GETSIG = 11 };
	enum { GETLEASE = 1025, GETPIPE_SZ = 1032, GET_SEALS = 1034 };

	if (command == GETFD || command == GETFL || command == GETOWN || command == GETSIG ||
	    command == GETLEASE || command == GETPIPE_SZ || command == GET_SEALS)
		return SYSCALL_ARG_BIT(2);
	return 0;
}

/* Newer options insist on zeros in the arguments that they do not use. */
static inline unsigned int prctl_unused_args(uint32_t option)
{
	enum { GET_DUMPABLE = 3, GET_KEEPCAPS = 7, GET_SECCOMP = 21, SET_SECCOMP };
	enum { GET_SECUREBITS = 27, GET_TIMERSLACK = 30, LAST_OLD = 32 };

	if (option == GET_DUMPABLE || option == GET_KEEPCAPS || option == GET_SECCOMP ||
	    option == GET_SECUREBITS || (option >= GET_TIMERSLACK && option <= LAST_OLD))
		return SYSCALL_ARGS_FROM(1);
	if (option == SET_SECCOMP)
		return SYSCALL_ARGS_FROM(3);
	return option <= LAST_OLD ? SYSCALL_ARGS_FROM(2) : 0;
}

static inline unsigned int syscall_unused_args(long long number, const uint64_t args[6])
{
	enum { OPEN = 2, MREMAP = 25, FCNTL = 72, PRCTL = 157, FUTEX = 202, OPENAT = 257 };
	/* O_CREAT and O_TMPFILE; MREMAP_FIXED and MREMAP_DONTUNMAP. */
	enum { NEEDS_MODE = 0x400040, NEEDS_ADDRESS = 6 };

	switch (number) {
	case OPEN:
		return args[1] & NEEDS_MODE ? 0 : SYSCALL_ARG_BIT(2);
	case OPENAT:
		return args[2] & NEEDS_MODE ? 0 : SYSCALL_ARG_BIT(3);
	case MREMAP:
		return args[3] & NEEDS_ADDRESS ? 0 : SYSCALL_ARG_BIT(4);
	case FCNTL:
		return fcntl_unused_args(args[1]);
	case PRCTL:
		return prctl_unused_args(args[0]);
	case FUTEX:
		return futex_unused_args(args[1]);
	default:
		return 0;
	}
}

/* Zeroes what the call does not use, and returns the number of arguments up to its last. */
static inline unsigned int syscall_args__trim(long long number, uint64_t args[SYSCALL_ARGS_MAX])
{
	unsigned int unused = SYSCALL_ARGS_FROM(syscall_arg_count(number)) |
			      syscall_unused_args(number, args);
	unsigned int count = 0;

	for (unsigned int i = 0; i < SYSCALL_ARGS_MAX; i++)
		if (unused & SYSCALL_ARG_BIT(i))
			args[i] = 0;
		else
			count = i + 1;
	return count;
}
