/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Reads one thread's log: see abi/engine.h. The traced program can write over the
 * shared memory at any time, so nothing in it is trusted, and nothing is read twice.
 */
#pragma once

#include <stdint.h>
#include <string.h>

#include "abi/engine.h"

/* A private copy of a message. */
struct message {
	struct engine_message header;
	_Alignas(8) char payload[ENGINE_PAYLOAD_MAX + 1]; /* a NUL follows it */
};

/* Entries of a log. At least LOG_READ_AHEAD more bytes can be read, and mean nothing. */
struct log_bytes {
	const uint8_t *at, *end;
};

#define LOG_READ_AHEAD 64

/* All zeros is a closed one, which has nothing to read. */
struct thread_log {
	struct engine_log *shared;
	uint64_t head; /* the position up to which the engine had written, when last read */
	uint64_t chunk; /* how many chunks have been read whole */
	uint32_t offset; /* the bytes of the next one that have been read */
};

/* Makes an empty log. Returns a descriptor for the engine, or -errno. */
int thread_log__open(struct thread_log *log);
void thread_log__close(struct thread_log *log);

/* Finds how far the engine has written: 0 or -EPROTO. */
int thread_log__read_head(struct thread_log *log);
/*
 * Takes the next unread bytes that are contiguous. They stay valid until the next call.
 * Returns 1, 0 if there are none, or -EPROTO.
 */
int thread_log__next(struct thread_log *log, struct log_bytes *bytes);

/* Copies the message with which @bytes begin, and moves past it: 0 or -EPROTO. */
int log_bytes__take_message(struct log_bytes *bytes, struct message *message);

/* A quick estimate of the taken branches among entries, which errs on the low side. */
uint64_t log_bytes__least_branches(struct log_bytes entries);

static inline uint64_t log_word(const uint8_t *at)
{
	uint64_t word;

	memcpy(&word, at, sizeof(word));
	return word;
}

/* The address in a LOG_TARGET entry. */
static inline uint64_t log_word__target(uint64_t word)
{
	return (uint64_t)((int64_t)word >> 8);
}
