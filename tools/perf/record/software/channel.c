// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/software/channel.h"

#include <errno.h>
#include <unistd.h>

#include "record/launch/packet.h"

int channel__open(int *socket)
{
	int ends[2], on = 1;

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		return -errno;
	*socket = ends[0];
	setsockopt(*socket, SOL_SOCKET, SO_PASSCRED, &on, sizeof(on));
	return ends[1];
}

int channel__receive(int socket, struct question *question)
{
	struct engine_question sent;
	struct packet packet = { .parts = { { &sent, sizeof(sent) },
					    { question->message.payload, ENGINE_PAYLOAD_MAX } } };
	ssize_t size = packet__receive(socket, &packet, MSG_DONTWAIT);

	question->fd = packet.fd;
	question->pid = packet.sender;
	if (size <= 0)
		return size == -EAGAIN || size == -EINTR ? 0 : -EPIPE;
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
	struct packet packet = { .parts = { { &answer, sizeof(answer) } }, .fd = fd };

	/* If the process has died, the next receive says so. */
	packet__send(socket, &packet, MSG_DONTWAIT);
	if (fd >= 0)
		close(fd);
}
