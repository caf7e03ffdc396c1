// SPDX-License-Identifier: GPL-2.0-or-later
#include "engine/core/recorder.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/socket.h>

/* A higher number would make the kernel's table of descriptors large, and fork() slow. */
#define SOCKET_NUMBER_MAX 1024

struct passed_fd {
	struct cmsghdr header;
	int fd;
};

/* Where the limit can be raised for a moment, the socket lies just past the program's reach. */
static int duplicate_high(int fd)
{
	struct rlimit limit = { 0 }, raised;
	long copy = -EMFILE;

	system_call(SYS_prlimit64, 0, RLIMIT_NOFILE, NULL, &limit);
	raised = (struct rlimit){ limit.rlim_cur + 1, limit.rlim_max };
	if (limit.rlim_cur <= SOCKET_NUMBER_MAX &&
	    !system_call(SYS_prlimit64, 0, RLIMIT_NOFILE, &raised, NULL)) {
		copy = system_call(SYS_fcntl, fd, F_DUPFD_CLOEXEC, limit.rlim_cur);
		system_call(SYS_prlimit64, 0, RLIMIT_NOFILE, &limit, NULL);
	}
	for (long number = min(limit.rlim_cur, SOCKET_NUMBER_MAX) - 1; copy < 0 && number >= 0;
	     number--)
		copy = system_call(SYS_fcntl, fd, F_DUPFD_CLOEXEC, number);
	return copy < 0 ? NO_FD : copy;
}

void recorder__adopt_socket(struct process *process, int fd)
{
	process->socket = fd;
	if (fd >= SOCKET_NUMBER_MAX - 1)
		system_call(SYS_fcntl, fd, F_SETFD, FD_CLOEXEC);
	else if (fd != NO_FD)
		recorder__move_socket(process);
}

void recorder__move_socket(struct process *process)
{
	int old;

	lock__take(&process->question_lock);
	old = process->socket;
	process->socket = duplicate_high(old);
	system_call(SYS_close, old);
	lock__release(&process->question_lock);
}

static long transfer(long number, int socket, struct msghdr *header, int flags)
{
	long size;

	do
		size = system_call(number, socket, header, flags);
	while (size == -EINTR);
	return size;
}

static long send_question(struct thread *thread, struct engine_message message, const void *payload,
			  int fd)
{
	struct engine_question question = { thread->process->pid, thread->tid, message };
	struct iovec parts[] = { { &question, sizeof(question) },
				 { (void *)payload, message.payload_size } };
	struct passed_fd passed = { { CMSG_LEN(sizeof(fd)), SOL_SOCKET, SCM_RIGHTS }, fd };
	struct msghdr header = { .msg_iov = parts, .msg_iovlen = ARRAY_SIZE(parts) };

	if (fd != NO_FD) {
		header.msg_control = &passed;
		header.msg_controllen = sizeof(passed);
	}
	question.message.tag = LOG_MESSAGE;
	question.message.tsc = __builtin_ia32_rdtsc();
	return transfer(SYS_sendmsg, thread->process->socket, &header,
			MSG_NOSIGNAL | (message.type == ENGINE_NUDGE ? MSG_DONTWAIT : 0));
}

int recorder__ask(struct thread *thread, struct engine_message message, const void *payload, int fd)
{
	struct process *process = thread->process;
	struct passed_fd passed = { .fd = NO_FD };
	struct engine_answer answer = { 0 };
	struct iovec part = { &answer, sizeof(answer) };
	struct msghdr header = { .msg_iov = &part,
				 .msg_iovlen = 1,
				 .msg_control = &passed,
				 .msg_controllen = sizeof(passed) };
	uint64_t started = thread__program_ticks(thread);

	lock__take(&process->question_lock);
	if (send_question(thread, message, payload, fd) > 0 &&
	    transfer(SYS_recvmsg, process->socket, &header, MSG_CMSG_CLOEXEC) > 0)
		process->wants = answer.wants;
	else
		thread__give_up(thread, OBSTACLE_NO_RECORDER);
	lock__release(&process->question_lock);
	thread__set_clock_back(thread, started);
	return header.msg_controllen ? passed.fd : NO_FD;
}

int recorder__ask_for_fd(struct thread *thread, struct engine_message message, const void *payload)
{
	int fd = recorder__ask(thread, message, payload, NO_FD);

	if (fd == NO_FD)
		thread__give_up(thread, OBSTACLE_RESOURCES);
	return fd;
}

bool recorder__nudge(struct thread *thread)
{
	struct process *process = thread->process;
	long size;

	/* The lock keeps the socket's number from changing. */
	lock__take(&process->question_lock);
	size = send_question(thread, (struct engine_message){ .type = ENGINE_NUDGE }, NULL, NO_FD);
	lock__release(&process->question_lock);
	return size > 0 || size == -EAGAIN;
}
