/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Packets on a local socket, each of which may carry a descriptor. */
#pragma once

#include <sys/socket.h>

struct packet {
	struct iovec parts[2];
	int fd; /* or -1 */
	pid_t sender; /* of one that was received with SO_PASSCRED; otherwise 0 */
};

/* These take MSG_* flags, and return the packet's size or -errno. */
ssize_t packet__send(int socket, struct packet *packet, int flags);
ssize_t packet__receive(int socket, struct packet *packet, int flags);
