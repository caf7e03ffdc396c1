// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/launch/packet.h"

#include <errno.h>
#include <string.h>

#include "base/macros.h"

union control_space {
	struct cmsghdr header;
	char bytes[CMSG_SPACE(sizeof(struct ucred)) + CMSG_SPACE(sizeof(int))];
};

ssize_t packet__send(int socket, struct packet *packet, int flags)
{
	union control_space control = { .header = { .cmsg_len = CMSG_LEN(sizeof(packet->fd)),
						    .cmsg_level = SOL_SOCKET,
						    .cmsg_type = SCM_RIGHTS } };
	struct msghdr header = { .msg_iov = packet->parts,
				 .msg_iovlen = ARRAY_SIZE(packet->parts) };
	ssize_t size;

	if (packet->fd >= 0) {
		memcpy(CMSG_DATA(&control.header), &packet->fd, sizeof(packet->fd));
		header.msg_control = &control;
		header.msg_controllen = CMSG_LEN(sizeof(packet->fd));
	}
	size = sendmsg(socket, &header, flags | MSG_NOSIGNAL);
	return size < 0 ? -errno : size;
}

ssize_t packet__receive(int socket, struct packet *packet, int flags)
{
	union control_space control;
	struct msghdr header = { .msg_iov = packet->parts,
				 .msg_iovlen = ARRAY_SIZE(packet->parts),
				 .msg_control = &control,
				 .msg_controllen = sizeof(control) };
	ssize_t size = recvmsg(socket, &header, flags | MSG_CMSG_CLOEXEC);

	packet->fd = -1;
	packet->sender = 0;
	if (size <= 0)
		return size ? -errno : 0;
	for (struct cmsghdr *at = CMSG_FIRSTHDR(&header); at; at = CMSG_NXTHDR(&header, at)) {
		if (at->cmsg_type == SCM_RIGHTS) {
			memcpy(&packet->fd, CMSG_DATA(at), sizeof(packet->fd));
		} else if (at->cmsg_type == SCM_CREDENTIALS) {
			struct ucred sender;

			memcpy(&sender, CMSG_DATA(at), sizeof(sender));
			packet->sender = sender.pid;
		}
	}
	return size;
}
