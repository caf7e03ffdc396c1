// SPDX-License-Identifier: GPL-2.0-or-later
#include "valgrind/engine.h"

#define WORDS_FOR_CODE 16384
#define WORDS_PER_STAMP 128
#define WORDS_PER_NUDGE (ENGINE_RING_WORDS / 8)
#define WRAP_WORDS (sizeof(struct engine_message) / sizeof(ULong))

#define MSG_DONTWAIT 0x40
#define MSG_NOSIGNAL 0x4000

struct passed_fd {
	struct vki_cmsghdr header;
	Int fd;
};

struct stream_cursor stream_cursor;

static Int recorder = NO_FD;
static struct engine_ring *ring;
static ULong lap_start; /* the position of the ring's first word */
static ULong last_nudge;

Int stream__socket(void)
{
	return recorder;
}

static void set_recorder(Int socket)
{
	if (recorder != NO_FD)
		VG_(close)(recorder);
	recorder = socket;
	VG_(log_output_sink) = socket;
}

static ULong head(void)
{
	return lap_start + (stream_cursor.next - ring->words);
}

static void publish(void)
{
	if (ring)
		__atomic_store_n(&ring->head, head(), __ATOMIC_RELEASE);
}

static void complete(struct engine_message *message)
{
	message->tag = ENGINE_MESSAGE_TAG;
	message->tsc = __builtin_ia32_rdtsc();
	if (!message->tid)
		message->tid = threads__tid(VG_(get_running_tid)());
}

static Long exchange(UWord number, struct vki_msghdr *header, UWord flags)
{
	Long result;

	do
		result = system_call(number, recorder, (UWord)header, flags);
	while (result == -VKI_EINTR);
	return result;
}

static Long send_packet(struct engine_message *message, const void *payload, Int fd, UWord flags)
{
	struct vki_iovec parts[] = { { message, sizeof(*message) },
				     { (void *)payload, message->payload_size } };
	struct passed_fd passed = {
		{ sizeof(passed.header) + sizeof(fd), VKI_SOL_SOCKET, VKI_SCM_RIGHTS }, fd
	};
	struct vki_msghdr header = { .msg_iov = parts, .msg_iovlen = 2 };

	if (fd != NO_FD) {
		header.msg_control = &passed;
		header.msg_controllen = sizeof(passed);
	}
	complete(message);
	return exchange(__NR_sendmsg, &header, flags | MSG_NOSIGNAL);
}

Int stream__ask(struct engine_message message, const void *payload, Int fd)
{
	struct passed_fd passed = { .fd = NO_FD };
	UChar answer;
	struct vki_iovec part = { &answer, sizeof(answer) };
	struct vki_msghdr header = { .msg_iov = &part,
				     .msg_iovlen = 1,
				     .msg_control = &passed,
				     .msg_controllen = sizeof(passed) };

	if (recorder == NO_FD)
		return NO_FD;
	publish();
	if (send_packet(&message, payload, fd, 0) <= 0 || exchange(__NR_recvmsg, &header, 0) <= 0)
		set_recorder(NO_FD);
	return passed.fd;
}

static void wait_for_room(ULong words)
{
	if (head() + words - __atomic_load_n(&ring->tail, __ATOMIC_ACQUIRE) > ENGINE_RING_WORDS)
		stream__ask((struct engine_message){ .type = ENGINE_WAIT }, NULL, NO_FD);
}

static void append(struct engine_message *message, const void *payload)
{
	struct engine_message *place = (struct engine_message *)stream_cursor.next;

	complete(message);
	*place = *message;
	if (message->payload_size)
		VG_(memcpy)(place + 1, payload, message->payload_size);
	stream_cursor.next += engine_message__words(message);
}

/* Makes room for @words in one piece, and for a wrap after them. */
static void reserve(ULong words)
{
	words += WRAP_WORDS;
	if (stream_cursor.next + words > ring->words + ENGINE_RING_WORDS) {
		append(&(struct engine_message){ .type = ENGINE_WRAP }, NULL);
		stream_cursor.next = ring->words;
		lap_start += ENGINE_RING_WORDS;
	}
	wait_for_room(words);
}

static void post(struct engine_message *message, const void *payload, ULong words_after)
{
	reserve(engine_message__words(message) + words_after);
	append(message, payload);
	publish();
	if (head() - last_nudge >= WORDS_PER_NUDGE && recorder != NO_FD) {
		last_nudge = head();
		send_packet(&(struct engine_message){ .type = ENGINE_NUDGE }, NULL, NO_FD,
			    MSG_DONTWAIT);
	}
}

void stream__post(struct engine_message message, const void *payload)
{
	post(&message, payload, 0);
}

void stream__post_before_code(struct engine_message message)
{
	post(&message, NULL, WORDS_FOR_CODE + UNCHECKED_SPANS_MAX + 1);
	stream_cursor.stamp_due = stream_cursor.next + WORDS_PER_STAMP;
	stream_cursor.nearly_full = stream_cursor.next + WORDS_FOR_CODE;
}

/* Without a recorder, generated code still needs somewhere to write. */
static struct engine_ring *map_ring(Int fd)
{
	if (fd != NO_FD) {
		SysRes mapped = VG_(am_shared_mmap_file_float_valgrind)(
			sizeof(*ring), VKI_PROT_READ | VKI_PROT_WRITE, fd, 0);

		VG_(close)(fd);
		if (!sr_isError(mapped))
			return (struct engine_ring *)sr_Res(mapped);
	}
	set_recorder(NO_FD);
	return VG_(am_shadow_alloc)(sizeof(*ring));
}

void stream__open(Int socket)
{
	struct engine_message begin = { .type = ENGINE_BEGIN, .tid = VG_(getpid)() };

	if (ring)
		VG_(am_munmap_valgrind)((Addr)ring, sizeof(*ring));
	ring = NULL;
	set_recorder(socket);
	ring = map_ring(stream__ask(begin, NULL, NO_FD));
	if (!ring)
		VG_(out_of_memory_NORETURN)("the engine's ring", sizeof(*ring));
	stream_cursor.next = ring->words;
	lap_start = last_nudge = 0;
}
