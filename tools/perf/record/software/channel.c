// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/software/channel.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/macros.h"

union control_space {
	struct cmsghdr header;
	char bytes[CMSG_SPACE(sizeof(struct ucred)) + CMSG_SPACE(sizeof(int))];
};

int channel__open(int *socket)
{
	int ends[2], on = 1;

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		return -errno;
	*socket = ends[0];
	setsockopt(*socket, SOL_SOCKET, SO_PASSCRED, &on, sizeof(on));
	return ends[1];
}

static void read_control(struct msghdr *header, struct question *question)
{
	for (struct cmsghdr *at = CMSG_FIRSTHDR(header); at; at = CMSG_NXTHDR(header, at)) {
		if (at->cmsg_type == SCM_RIGHTS) {
			memcpy(&question->fd, CMSG_DATA(at), sizeof(question->fd));
		} else if (at->cmsg_type == SCM_CREDENTIALS) {
			struct ucred sender;

			memcpy(&sender, CMSG_DATA(at), sizeof(sender));
			question->pid = sender.pid;
		}
	}
}

int channel__receive(int socket, struct question *question)
{
	struct engine_question sent;
	struct iovec parts[] = { { &sent, sizeof(sent) },
				 { question->message.payload, ENGINE_PAYLOAD_MAX } };
	union control_space control;
	struct msghdr header = { .msg_iov = parts,
				 .msg_iovlen = ARRAY_SIZE(parts),
				 .msg_control = &control,
				 .msg_controllen = sizeof(control) };
	ssize_t size = recvmsg(socket, &header, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);

	question->fd = -1;
	question->pid = 0;
	if (size <= 0)
		return size && (errno == EAGAIN || errno == EINTR) ? 0 : -EPIPE;
	read_control(&header, question);
	if ((size_t)size < sizeof(sent) || (size_t)size != sizeof(sent) + sent.message.payload_size)
		return -EPROTO;
	question->own_pid = sent.pid;
	question->own_tid = sent.tid;
	question->message.header = sent.message;
	question->message.payload[sent.message.payload_size] = '\0';
	return 1;
}

void channel__answer(int socket, struct engine_answer answer, int fd)
{
	struct iovec part = { &answer, sizeof(answer) };
	union control_space control = { .header = { .cmsg_len = CMSG_LEN(sizeof(fd)),
						    .cmsg_level = SOL_SOCKET,
						    .cmsg_type = SCM_RIGHTS } };
	struct msghdr header = { .msg_iov = &part, .msg_iovlen = 1 };

	if (fd >= 0) {
		memcpy(CMSG_DATA(&control.header), &fd, sizeof(fd));
		header.msg_control = &control;
		header.msg_controllen = CMSG_LEN(sizeof(fd));
	}
	/* If the process has died, the next receive says so. */
	sendmsg(socket, &header, MSG_NOSIGNAL | MSG_DONTWAIT);
	if (fd >= 0)
		close(fd);
}
