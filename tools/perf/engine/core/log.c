// SPDX-License-Identifier: GPL-2.0-or-later
#include "engine/core/log.h"

#include <sys/mman.h>

#include "engine/core/recorder.h"

/* After this much of the log, a call or return also posts a message, where a decoder can start. */
#define BYTES_PER_MESSAGE (64 << 10)
/* With less room than this, a message starts the next chunk, which is cheaper than a fault. */
#define ROOM_MIN 2048
/* A thread uses only this much of each chunk, which saves memory, until it has had to wait. */
#define SHORT_CHUNK_SIZE (256 << 10)
#define RECORDER_CHECK_MS 100

static uint8_t *chunk_start(const struct log *log)
{
	return log->shared->chunks[log->chunk % LOG_CHUNKS].bytes;
}

static void publish(struct thread *thread)
{
	__atomic_store_n(thread->slots.head, (uint64_t)thread->cursor + thread->slots.head_bias,
			 __ATOMIC_RELEASE);
}

static void start_chunk(struct thread *thread)
{
	thread->cursor = chunk_start(&thread->log);
	thread->slots.head_bias = (uint64_t)thread->log.chunk * LOG_CHUNK_SIZE -
				  (uint64_t)thread->cursor;
	publish(thread);
}

void log__open(struct thread *thread, struct engine_message question, const void *payload)
{
	int fd = recorder__ask_for_fd(thread, question, payload);
	struct engine_log *shared = (void *)system_call(SYS_mmap, 0, sizeof(*shared),
							PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	bool failed = is_error((long)shared);

	system_call(SYS_close, fd);
	thread->log = (struct log){ .shared = failed ? NULL : shared };
	for (int i = 0; i < LOG_CHUNKS && !failed; i++)
		failed = system_call(SYS_mprotect, shared->chunks[i].guard, LOG_PAGE_SIZE,
				     PROT_NONE);
	if (failed)
		thread__give_up(thread, OBSTACLE_RESOURCES);
	if (!thread->log.shared)
		return;
	system_call(SYS_madvise, shared, sizeof(*shared), MADV_DONTFORK);
	system_call(SYS_madvise, shared, sizeof(*shared), MADV_DONTDUMP);
	thread->slots.head = &shared->head;
	shared->used[0] = LOG_CHUNK_SIZE;
	start_chunk(thread);
}

void log__close(struct thread *thread)
{
	memory__unmap(thread->log.shared, sizeof(*thread->log.shared));
	thread->log.shared = NULL;
}

/* Returns false if the recorder is gone. */
static bool wait_for_room(struct thread *thread)
{
	struct engine_log *shared = thread->log.shared;

	while (recorder__nudge(thread)) {
		unsigned int read = __atomic_load_n(&shared->chunks_read, __ATOMIC_ACQUIRE);

		if (thread->log.chunk - read < LOG_CHUNKS)
			return true;
		thread->log.has_waited = true;
		__atomic_store_n(&shared->waiting, 1, __ATOMIC_SEQ_CST);
		futex__wait(&shared->chunks_read, read, RECORDER_CHECK_MS);
		__atomic_store_n(&shared->waiting, 0, __ATOMIC_RELAXED);
		if (__atomic_load_n(&shared->chunks_read, __ATOMIC_ACQUIRE) != read)
			return true;
	}
	return false;
}

static void next_chunk(struct thread *thread)
{
	struct log *log = &thread->log;
	uint64_t started = thread__program_ticks(thread);

	log->shared->used[log->chunk % LOG_CHUNKS] = thread->cursor - chunk_start(log);
	log->chunk++;
	start_chunk(thread);
	if (!wait_for_room(thread))
		thread__give_up(thread, OBSTACLE_NO_RECORDER);
	thread__set_clock_back(thread, started);
	/* Translated code may fill the chunk exactly, which takes the head into the next. */
	log->shared->used[log->chunk % LOG_CHUNKS] = LOG_CHUNK_SIZE;
}

static size_t room(const struct thread *thread)
{
	size_t size = thread->log.has_waited ? LOG_CHUNK_SIZE : SHORT_CHUNK_SIZE;
	size_t used = thread->cursor - chunk_start(&thread->log);

	return size - min(used, size);
}

static bool leaves_code(enum engine_message_type type)
{
	return type == ENGINE_SYSCALL || type == ENGINE_INTERRUPT;
}

static bool is_muted(const struct thread *thread, enum engine_message_type type)
{
	return thread->cache.muted && (type <= ENGINE_PTWRITE || type == ENGINE_REMARK);
}

void log__post(struct thread *thread, struct engine_message message, const void *payload)
{
	struct slots *slots = &thread->slots;
	size_t until_message;

	if (thread->log.shared && !is_muted(thread, message.type)) {
		if (room(thread) < sizeof(message) + message.payload_size + ROOM_MIN)
			next_chunk(thread);
		message.tag = LOG_MESSAGE;
		message.tsc = __builtin_ia32_rdtsc();
		message.address = thread->registers.rip;
		memcpy(thread->cursor, &message, sizeof(message));
		if (payload)
			memcpy(thread->cursor + sizeof(message), payload, message.payload_size);
		thread->cursor += sizeof(message) + message.payload_size;
		publish(thread);

		until_message = min(room(thread) - ROOM_MIN, (size_t)BYTES_PER_MESSAGE);
		slots->time_due = ~(uint64_t)(thread->cursor + LOG_BYTES_PER_TIME);
		slots->message_due = ~(uint64_t)(thread->cursor + until_message);
	}
	/* A return stops at this, and so matches no older call either. */
	slots->newest_call->inverted_pc = NO_OPEN_CALL;
	if (message.type == ENGINE_RESUME || leaves_code(message.type))
		__atomic_store_n(&thread->log.inside, message.type == ENGINE_RESUME,
				 __ATOMIC_SEQ_CST);
}

void log__say(struct thread *thread, enum engine_message_type type, int number)
{
	log__post(thread, (struct engine_message){ .type = type, .number = number }, NULL);
}

void log__interrupt(struct thread *thread, int signal)
{
	if (thread->log.inside)
		log__say(thread, ENGINE_INTERRUPT, signal);
}

bool log__is_guard(const struct thread *thread, uint64_t address)
{
	return address - (uint64_t)(chunk_start(&thread->log) + LOG_CHUNK_SIZE) < LOG_PAGE_SIZE;
}
