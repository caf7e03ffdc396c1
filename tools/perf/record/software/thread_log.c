// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/software/thread_log.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

_Static_assert(LOG_READ_AHEAD <= LOG_PAGE_SIZE,
	       "a chunk's guard page is what can be read after it");

int thread_log__open(struct thread_log *log)
{
	int fd = memfd_create(LOG_FILE_NAME, MFD_CLOEXEC | MFD_ALLOW_SEALING), err;
	void *shared = MAP_FAILED;

	if (fd < 0)
		return -errno;
	/* If the program could shrink the file, reading it would kill us. */
	if (!ftruncate(fd, sizeof(*log->shared)) && !fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK))
		shared = mmap(NULL, sizeof(*log->shared), PROT_READ | PROT_WRITE, MAP_SHARED, fd,
			      0);
	if (shared != MAP_FAILED) {
		*log = (struct thread_log){ .shared = shared };
		return fd;
	}
	err = -errno;
	close(fd);
	return err;
}

void thread_log__close(struct thread_log *log)
{
	if (log->shared)
		munmap(log->shared, sizeof(*log->shared));
	*log = (struct thread_log){ 0 };
}

int thread_log__read_head(struct thread_log *log)
{
	if (log->shared)
		log->head = __atomic_load_n(&log->shared->head, __ATOMIC_ACQUIRE);
	if (log->head - log->chunk * LOG_CHUNK_SIZE > (uint64_t)LOG_CHUNKS * LOG_CHUNK_SIZE)
		return -EPROTO;
	return 0;
}

static void give_chunk_back(struct thread_log *log)
{
	struct engine_log *shared = log->shared;

	log->chunk++;
	log->offset = 0;
	__atomic_store_n(&shared->chunks_read, log->chunk, __ATOMIC_SEQ_CST);
	if (__atomic_load_n(&shared->waiting, __ATOMIC_SEQ_CST))
		syscall(SYS_futex, &shared->chunks_read, FUTEX_WAKE, 1, NULL, NULL, 0);
}

int thread_log__next(struct thread_log *log, struct log_bytes *bytes)
{
	for (; log->shared; give_chunk_back(log)) {
		const uint8_t *first = log->shared->chunks[log->chunk % LOG_CHUNKS].bytes;
		uint64_t end = log->head - log->chunk * LOG_CHUNK_SIZE;
		bool is_last = end < LOG_CHUNK_SIZE;

		if (!is_last)
			end = __atomic_load_n(&log->shared->used[log->chunk % LOG_CHUNKS],
					      __ATOMIC_RELAXED);
		if (end > LOG_CHUNK_SIZE || end < log->offset)
			return -EPROTO;
		*bytes = (struct log_bytes){ first + log->offset, first + end };
		log->offset = end;
		if (is_last || bytes->at < bytes->end)
			return bytes->at < bytes->end;
	}
	return 0;
}

int log_bytes__take_message(struct log_bytes *bytes, struct message *message)
{
	struct engine_message *header = &message->header;
	size_t left = bytes->end - bytes->at;

	if (left < sizeof(*header))
		return -EPROTO;
	memcpy(header, bytes->at, sizeof(*header));
	if (header->tag != LOG_MESSAGE || header->payload_size > ENGINE_PAYLOAD_MAX ||
	    header->payload_size > left - sizeof(*header))
		return -EPROTO;
	memcpy(message->payload, bytes->at + sizeof(*header), header->payload_size);
	message->payload[header->payload_size] = '\0';
	bytes->at += sizeof(*header) + header->payload_size;
	return 0;
}

static inline uint8_t looks_taken(uint8_t byte)
{
	return (byte == LOG_TAKEN) | (byte == LOG_TARGET);
}

/* A byte of an address may look like a tag, so only half of them count. */
uint64_t log_bytes__least_branches(struct log_bytes entries)
{
	enum { STRIDE = 128 }; /* fixed, so that the compiler uses vectors */
	uint64_t count = 0;

	for (; entries.end - entries.at >= STRIDE; entries.at += STRIDE) {
		uint8_t part = 0;

		for (int i = 0; i < STRIDE; i++)
			part += looks_taken(entries.at[i]);
		count += part;
	}
	for (; entries.at < entries.end; entries.at++)
		count += looks_taken(*entries.at);
	return (count + 1) / 2;
}
