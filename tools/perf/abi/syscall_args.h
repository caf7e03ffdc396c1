/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#define SYSCALL_ARGS_MAX 6

/*
 * How many arguments a system call of x86-64 takes. The other registers hold what the program
 * left there, which may be its data, so they are not kept.
 */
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
		[440]   = 5, 6, 5, 4, 3, 4, 2, 1, 2, 5, 4,                 /* process_madvise */
	};
	/* clang-format on */

	if ((unsigned long long)number >= sizeof(counts) ||
	    (number >= FIRST_UNUSED && number < AFTER_UNUSED))
		return SYSCALL_ARGS_MAX;
	return counts[number];
}
