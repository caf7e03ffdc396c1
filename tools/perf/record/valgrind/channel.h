/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The recorder's end of one process's socket and ring: see abi/valgrind.h. The
 * traced program can write over the engine's memory, so nothing is trusted.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "abi/valgrind.h"

struct channel {
	int socket; /* or -1 */
	struct engine_ring *ring; /* NULL before the engine has asked for one */
	uint64_t tail, head; /* positions in the ring: the words from @tail to @head are unread */
};

/* A packet from the socket. The engine waits for an answer to all but ENGINE_NUDGE. */
struct question {
	struct engine_packet packet; /* a NUL follows the payload */
	int fd; /* or -1; the receiver closes it */
	pid_t pid; /* of the sender, as we see it */
};

enum channel_packet { PACKET_NONE, PACKET_CLOSED, PACKET_QUESTION, PACKET_LOG };

/* Returns the engine's end of the socket, or -errno. */
int vg_channel__open(struct channel *channel);
void vg_channel__close(struct channel *channel);
/* Replaces the ring with an empty one. Returns a descriptor of it, or -errno. */
int vg_channel__new_ring(struct channel *channel);

/* Never waits. Text from the log comes as the payload. */
enum channel_packet vg_channel__receive(struct channel *channel, struct question *question);
/* Passes @fd and closes it, unless it is negative. */
void vg_channel__answer(struct channel *channel, int fd);

/* Finds how far the engine has written: 0 or -EPROTO. */
int vg_channel__read_head(struct channel *channel);
/* The next unread words that are contiguous in memory, or NULL. */
const unsigned long long *vg_channel__unread(const struct channel *channel, size_t *count);
void vg_channel__consume(struct channel *channel, size_t count);
/* Consumes the message that is next, and ends its payload with a NUL: 0 or -EPROTO. */
int vg_channel__take_message(struct channel *channel, struct engine_packet *packet);
