// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/valgrind/channel.h"

#include <assert.h>
#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/macros.h"

/* The tail is published at least this often, which gives the engine room to write. */
#define WORDS_PER_PIECE (ENGINE_RING_WORDS / 16)

union control_space {
	struct cmsghdr header;
	char bytes[CMSG_SPACE(sizeof(struct ucred)) + CMSG_SPACE(sizeof(int))];
};

int vg_channel__open(struct channel *channel)
{
	int ends[2], on = 1;

	*channel = (struct channel){ .socket = -1 };
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		return -errno;
	channel->socket = ends[0];
	setsockopt(channel->socket, SOL_SOCKET, SO_PASSCRED, &on, sizeof(on));
	return ends[1];
}

static void drop_ring(struct channel *channel)
{
	if (channel->ring)
		munmap(channel->ring, sizeof(*channel->ring));
	channel->ring = NULL;
	channel->head = channel->tail = 0;
}

void vg_channel__close(struct channel *channel)
{
	drop_ring(channel);
	if (channel->socket >= 0)
		close(channel->socket);
}

int vg_channel__new_ring(struct channel *channel)
{
	int fd = memfd_create("perf-db ring", MFD_CLOEXEC), err;
	void *ring = MAP_FAILED;

	drop_ring(channel);
	if (fd < 0)
		return -errno;
	if (!ftruncate(fd, sizeof(*channel->ring)))
		ring = mmap(NULL, sizeof(*channel->ring), PROT_READ | PROT_WRITE, MAP_SHARED, fd,
			    0);
	if (ring != MAP_FAILED) {
		channel->ring = ring;
		return fd;
	}
	err = -errno;
	close(fd);
	return err;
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

enum channel_packet vg_channel__receive(struct channel *channel, struct question *question)
{
	struct engine_packet *packet = &question->packet;
	struct iovec part = { packet, sizeof(packet->message) + ENGINE_PAYLOAD_MAX };
	union control_space control;
	struct msghdr header = { .msg_iov = &part,
				 .msg_iovlen = 1,
				 .msg_control = &control,
				 .msg_controllen = sizeof(control) };
	ssize_t size = recvmsg(channel->socket, &header, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
	bool whole;

	question->fd = -1;
	question->pid = 0;
	if (size <= 0)
		return size && (errno == EAGAIN || errno == EINTR) ? PACKET_NONE : PACKET_CLOSED;
	read_control(&header, question);
	whole = (size_t)size >= sizeof(packet->message) &&
		packet->message.tag == ENGINE_MESSAGE_TAG &&
		(size_t)size == sizeof(packet->message) + packet->message.payload_size;
	if (!whole) {
		size = min(size, ENGINE_PAYLOAD_MAX);
		memmove(packet->payload, packet, size);
		packet->message.payload_size = size;
	}
	packet->payload[packet->message.payload_size] = '\0';
	return whole ? PACKET_QUESTION : PACKET_LOG;
}

void vg_channel__answer(struct channel *channel, int fd)
{
	char answer = 0;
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
	sendmsg(channel->socket, &header, MSG_NOSIGNAL | MSG_DONTWAIT);
	if (fd >= 0)
		close(fd);
}

int vg_channel__read_head(struct channel *channel)
{
	if (channel->ring)
		channel->head = __atomic_load_n(&channel->ring->head, __ATOMIC_ACQUIRE);
	return channel->head - channel->tail > ENGINE_RING_WORDS ? -EPROTO : 0;
}

static size_t words_to_end(const struct channel *channel)
{
	return ENGINE_RING_WORDS - channel->tail % ENGINE_RING_WORDS;
}

const unsigned long long *vg_channel__unread(const struct channel *channel, size_t *count)
{
	*count = min(channel->head - channel->tail, words_to_end(channel));
	*count = min(*count, WORDS_PER_PIECE);
	return *count ? channel->ring->words + channel->tail % ENGINE_RING_WORDS : NULL;
}

void vg_channel__consume(struct channel *channel, size_t count)
{
	assert(count <= channel->head - channel->tail);
	channel->tail += count;
	/* The engine keeps reading the tail, so each write to it costs a cache miss there. */
	if (channel->tail == channel->head ||
	    channel->tail / WORDS_PER_PIECE != (channel->tail - count) / WORDS_PER_PIECE)
		__atomic_store_n(&channel->ring->tail, channel->tail, __ATOMIC_RELEASE);
}

int vg_channel__take_message(struct channel *channel, struct engine_packet *packet)
{
	struct engine_message *message = &packet->message;
	size_t available, words;
	const unsigned long long *at = vg_channel__unread(channel, &available);

	if (available * sizeof(*at) < sizeof(*message))
		return -EPROTO;
	memcpy(message, at, sizeof(*message));
	words = engine_message__words(message);
	if (message->payload_size > ENGINE_PAYLOAD_MAX || words > available)
		return -EPROTO;
	if (message->payload_size)
		memcpy(packet->payload, (const char *)at + sizeof(*message), message->payload_size);
	packet->payload[message->payload_size] = '\0';
	if (message->type == ENGINE_WRAP)
		words = words_to_end(channel);
	if (words > channel->head - channel->tail)
		return -EPROTO;
	vg_channel__consume(channel, words);
	return 0;
}
