// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * One traced process: its messages become records, and its spans go to the encoder
 * of the thread that runs.
 *
 * A decoder merges trace and records by time. So within a process every time is
 * later than the one before, and before a record is written every encoder is
 * settled: it writes enough for a decoder to put its trace before that record.
 */
#include "record/valgrind/tracee.h"

#include <assert.h>
#include <string.h>
#include <unistd.h>

#include "abi/notes.h"
#include "record/launch/program.h"
#include "record/valgrind/tracee_crash.h"
#include "record/valgrind/tracee_notes.h"

/* Above the highest id that the kernel gives a thread. */
#define FIRST_MADE_UP_TID (1 << 22)

int vg_tracee__add(struct software *software, struct tracee **added)
{
	struct tracee *tracee = calloc(1, sizeof(*tracee));
	int socket;

	if (!tracee || vector__push(&software->tracees, tracee)) {
		free(tracee);
		return -ENOMEM;
	}
	tracee->software = software;
	tracee->parent_pid = tracee->parent_tid = getpid();
	*added = tracee;
	socket = vg_channel__open(&tracee->channel);
	if (socket < 0)
		error__describe(software->error, "a socket for the engine: %s", strerror(-socket));
	return socket;
}

static uint64_t advance_clock(struct tracee *tracee, uint64_t time)
{
	uint64_t least = max(tracee->clock, tracee->software->output.floor) + 1;

	tracee->clock = max(time, least);
	return tracee->clock;
}

static uint64_t time_of(struct tracee *tracee, const struct engine_message *message)
{
	const struct tsc_calibration *clock = &tracee->software->clock;
	double since = (double)(int64_t)(message->tsc - clock->tsc) * clock->nanoseconds_per_tick;

	return advance_clock(tracee, clock->nanoseconds + (int64_t)since);
}

static void settle(struct tracee *tracee, enum record_kind next)
{
	vector__for_each(thread, &tracee->threads)
		if (next == RECORD_TEXT_POKE)
			vg_encoder__settle_for_code(&(*thread)->encoder);
		else
			vg_encoder__settle(&(*thread)->encoder);
}

void vg_tracees__cut(struct software *software)
{
	vector__for_each(tracee, &software->tracees)
		vector__for_each(thread, &(*tracee)->threads)
			vg_encoder__cut(&(*thread)->encoder);
}

/* Writes the record with the time of the process's clock. */
static void emit(struct tracee *tracee, int32_t tid, struct record record)
{
	settle(tracee, record.kind);
	record.misc = PERF_RECORD_MISC_USER;
	record.time = tracee->clock;
	record.cpu = NO_CPU;
	record.pid = tracee->pid;
	record.tid = tid;
	output__record(&tracee->software->output, &record);
}

static struct tracee_thread *find_thread(const struct tracee *tracee, int32_t own_tid)
{
	if (tracee->running && tracee->running->own_tid == own_tid)
		return tracee->running;
	vector__for_each(thread, &tracee->threads)
		if ((*thread)->own_tid == own_tid)
			return *thread;
	return NULL;
}

/* @creator_pid is 0 for the command itself, which gets no FORK record. */
static int add_thread(struct tracee *tracee, int32_t own_tid, pid_t creator_pid, pid_t creator_tid)
{
	struct output *output = &tracee->software->output;
	bool is_pt = output->event->type == AUXTRACE_INTEL_PT;
	struct tracee_thread *thread = malloc(sizeof(*thread));
	int32_t tid = own_tid;

	/* The kernel translates only the pid for us, and ids of two namespaces may clash. */
	if (own_tid == tracee->own_pid)
		tid = tracee->pid;
	else if (tracee->own_pid != tracee->pid)
		tid = FIRST_MADE_UP_TID + tracee->software->made_up_tids++;
	if (!thread || vector__reserve(&tracee->threads, tracee->threads.count + 1) ||
	    vg_encoder__init(&thread->encoder, is_pt ? &pt_format : &bts_format, output, tid)) {
		free(thread);
		return -ENOMEM;
	}
	thread->own_tid = own_tid;
	tracee->threads.items[tracee->threads.count++] = thread;
	if (creator_pid)
		emit(tracee, tid,
		     (struct record){ .kind = RECORD_FORK, .task = { creator_pid, creator_tid } });
	thread->encoder.time = advance_clock(tracee, 0);
	emit(tracee, tid, (struct record){ .kind = RECORD_ITRACE_START });
	return 0;
}

static void end_thread(struct tracee *tracee, struct tracee_thread *thread)
{
	int32_t tid = thread->encoder.tid;

	vector__for_each(slot, &tracee->threads)
		if (*slot == thread) {
			*slot = tracee->threads.items[--tracee->threads.count];
			break;
		}
	if (thread->encoder.state >= ENCODER_AT)
		vg_encoder__set_time(&thread->encoder, advance_clock(tracee, 0));
	vg_encoder__finish(&thread->encoder);
	if (tracee->running == thread)
		tracee->running = NULL;
	free(thread);
	advance_clock(tracee, 0);
	emit(tracee, tid,
	     (struct record){ .kind = RECORD_EXIT,
			      .task = { tracee->parent_pid, tracee->parent_pid } });
}

static void end_threads_but(struct tracee *tracee, size_t kept)
{
	while (tracee->threads.count > kept)
		end_thread(tracee, *vector__last(&tracee->threads));
}

void vg_tracee__finish(struct tracee *tracee)
{
	if (!tracee->ended_cleanly)
		vg_tracee__save_perf_map(tracee);
	vg_tracee__show_log(tracee);
	end_threads_but(tracee, 0);
	vector__free(&tracee->threads);
	core_image__free(&tracee->core);
	vg_channel__close(&tracee->channel);
	free(tracee);
}

static void mark(struct tracee *tracee, const struct encoder *encoder,
		 const struct engine_packet *packet)
{
	struct engine_marker marker = {
		.instructions = encoder->instructions,
		.branches = encoder->branches,
		.text_size = min(packet->message.payload_size, MARKER_TEXT_MAX),
	};
	struct record record = {
		.kind = RECORD_SAMPLE,
		.event = &tracee->software->output.events[OUTPUT_MARKER],
		.sample = { .ip = packet->message.address,
			    .raw = &marker,
			    .raw_size = offsetof(struct engine_marker, text) + marker.text_size },
	};

	memcpy(marker.text, packet->payload, marker.text_size);
	emit(tracee, encoder->tid, record);
}

static void rename_thread(struct tracee *tracee, int32_t tid, const char *name, bool exec)
{
	if (tid == tracee->pid)
		snprintf(tracee->name, sizeof(tracee->name), "%.15s", name);
	emit(tracee, tid, (struct record){ .kind = RECORD_COMM, .comm = { name, exec } });
}

static void move_encoder(struct encoder *encoder, const struct engine_packet *packet)
{
	const struct engine_message *message = &packet->message;

	switch (message->type) {
	case ENGINE_AT:
		vg_encoder__reach(encoder, message->address);
		break;
	case ENGINE_SIGNAL:
		vg_encoder__interrupt(encoder, message->address);
		break;
	case ENGINE_FAULT:
		vg_encoder__fault(encoder, message->address,
				  count_instructions(packet->payload, message->payload_size));
		break;
	case ENGINE_PTWRITE:
		vg_encoder__ptwrite(encoder, message->address, message->value, message->number);
		break;
	}
}

static int take_message(struct tracee *tracee, const struct engine_packet *packet)
{
	const struct engine_message *message = &packet->message;
	bool creates = message->type == ENGINE_THREAD;
	struct tracee_thread *thread = find_thread(tracee,
						   creates ? message->number : message->tid);
	uint64_t time = time_of(tracee, message);

	if (creates)
		return add_thread(tracee, message->tid, tracee->pid,
				  thread ? thread->encoder.tid : tracee->pid);
	if (!thread)
		return message->type == ENGINE_WRAP ? 0 : -EPROTO;
	switch (message->type) {
	case ENGINE_WRAP:
		return 0;
	case ENGINE_RESUME ... ENGINE_PTWRITE:
		tracee->running = thread;
		vg_encoder__set_time(&thread->encoder, time);
		move_encoder(&thread->encoder, packet);
		return 0;
	case ENGINE_MARK:
		vg_encoder__settle(&thread->encoder);
		mark(tracee, &thread->encoder, packet);
		return 0;
	case ENGINE_CODE:
		tracee->generates_code = true;
		emit(tracee, thread->encoder.tid,
		     (struct record){ .kind = RECORD_TEXT_POKE,
				      .text_poke = { message->address,
						     (const uint8_t *)packet->payload,
						     message->payload_size } });
		return 0;
	case ENGINE_THREAD_EXIT:
		/* The leader lasts as long as the process, as it does in the kernel. */
		if (thread->encoder.tid != tracee->pid)
			end_thread(tracee, thread);
		return 0;
	case ENGINE_NAME:
		rename_thread(tracee, thread->encoder.tid, packet->payload, false);
		return 0;
	case ENGINE_UNTRACED_EXEC:
		warning("%s runs untraced: %s", packet->payload,
			obstacle__describe(message->number));
		return 0;
	default:
		return vg_tracee__note_core_part(tracee, packet, thread->encoder.tid);
	}
}

static int read_words(struct tracee *tracee)
{
	const unsigned long long *words;
	struct engine_packet packet;
	int err = vg_channel__read_head(&tracee->channel);
	size_t count;

	while (!err && (words = vg_channel__unread(&tracee->channel, &count))) {
		if (span__kind(*words) == SPAN_MESSAGE) {
			err = vg_channel__take_message(&tracee->channel, &packet);
			if (!err)
				err = take_message(tracee, &packet);
		} else if (tracee->running) {
			vg_channel__consume(&tracee->channel,
					    vg_encoder__follow(&tracee->running->encoder, words,
							       count));
		} else {
			err = -EPROTO;
		}
	}
	return err;
}

static int explain(struct tracee *tracee, int err)
{
	if (err == -EPROTO)
		error__describe(tracee->software->error,
				"process %d (%s) has written over the software engine's memory",
				tracee->pid, tracee->name);
	return err;
}

int vg_tracee__read_ring(struct tracee *tracee)
{
	return explain(tracee, read_words(tracee));
}

int vg_tracees__save(struct software *software)
{
	int err = 0;

	vector__for_each(tracee, &software->tracees) {
		if (!err)
			err = vg_tracee__read_ring(*tracee);
		vg_tracee__save_perf_map(*tracee);
	}
	vg_tracees__cut(software);
	return err ?: output__save(&software->output, software->error);
}

/* After an exec only the leader remains, whichever thread made the call. */
static int begin(struct tracee *tracee, const struct question *question, int *ring)
{
	*ring = vg_channel__new_ring(&tracee->channel);
	if (*ring < 0)
		return error__set(tracee->software->error, *ring,
				  "%s: the engine's shared memory: %s",
				  tracee->software->output.path, strerror(-*ring));
	if (tracee->pid) {
		assert(tracee->threads.count);
		end_threads_but(tracee, 1);
		vg_encoder__stop(&tracee->threads.items[0]->encoder);
		return 0;
	}
	tracee->own_pid = question->packet.message.tid;
	tracee->pid = question->pid ?: tracee->own_pid;
	if (tracee->pid != tracee->software->command_pid)
		return add_thread(tracee, tracee->own_pid, tracee->parent_pid, tracee->parent_tid);
	time_of(tracee, &question->packet.message);
	return add_thread(tracee, tracee->own_pid, 0, 0);
}

/* The child's clock starts where the parent's is, which dates its FORK record. */
static int fork_child(struct tracee *parent, int32_t tid, int *socket)
{
	struct tracee *child;

	settle(parent, RECORD_FORK);
	*socket = vg_tracee__add(parent->software, &child);
	if (*socket < 0)
		return *socket;
	child->parent_pid = parent->pid;
	child->parent_tid = tid;
	child->clock = parent->clock;
	child->generates_code = parent->generates_code;
	memcpy(child->name, parent->name, sizeof(child->name));
	return 0;
}

static int map(struct tracee *tracee, int32_t tid, const struct question *question)
{
	const struct engine_mapping *mapping = (const void *)question->packet.payload;
	struct record record = { .kind = RECORD_MMAP };

	if (question->packet.message.payload_size < sizeof(*mapping))
		return -EPROTO;
	record.mmap.start = mapping->start;
	record.mmap.size = mapping->size;
	record.mmap.offset = mapping->path[0] ? mapping->offset : mapping->start;
	record.mmap.prot = mapping->prot;
	record.mmap.path = mapping->path[0] ? mapping->path : "//anon";
	if (question->fd >= 0)
		record.mmap.build_id = binaries__keep(&tracee->software->binaries, question->fd,
						      mapping->path);
	binaries__note_digest(&tracee->software->binaries, &record.mmap.build_id,
			      tracee->software->output.writer);
	emit(tracee, tid, record);
	return 0;
}

static int take_fatal_signal(struct tracee *tracee, const struct question *question,
			     const struct tracee_thread *thread)
{
	struct fatal_signal crash;
	int err;

	if (!vg_tracee__note_crash(tracee, &question->packet, thread, &crash) ||
	    !tracee->software->options->core)
		return 0;
	/* The other threads will run no further. */
	vector__for_each(other, &tracee->threads)
		vg_encoder__stop(&(*other)->encoder);
	err = vg_tracees__save(tracee->software);
	if (!err)
		vg_tracee__dump_core(tracee, &crash, question->fd);
	return err;
}

/* Sets @answer to the descriptor that the engine is to get, if any. */
static int take_question(struct tracee *tracee, const struct question *question, int *answer)
{
	const struct engine_message *message = &question->packet.message;
	const struct tracee_thread *thread = find_thread(tracee, message->tid);

	if (message->type == ENGINE_BEGIN)
		return begin(tracee, question, answer);
	if (message->type == ENGINE_WAIT)
		return 0;
	if (!thread)
		return -EPROTO;
	time_of(tracee, message);
	switch (message->type) {
	case ENGINE_EXEC:
		tracee->software->ran = true;
		rename_thread(tracee, tracee->pid, question->packet.payload, true);
		return 0;
	case ENGINE_MAP:
		return map(tracee, thread->encoder.tid, question);
	case ENGINE_FORK:
		return fork_child(tracee, thread->encoder.tid, answer);
	case ENGINE_FATAL:
		return take_fatal_signal(tracee, question, thread);
	case ENGINE_END:
		vg_tracee__save_perf_map(tracee);
		tracee->ended_cleanly = true;
		return 0;
	default:
		return -EPROTO;
	}
}

int vg_tracee__serve(struct tracee *tracee)
{
	struct question question;
	enum channel_packet found = vg_channel__receive(&tracee->channel, &question);
	int err = read_words(tracee), answer = -1;

	if (found == PACKET_LOG) {
		vg_tracee__log(tracee, question.packet.payload);
	} else if (found == PACKET_QUESTION && question.packet.message.type != ENGINE_NUDGE) {
		if (!err)
			err = take_question(tracee, &question, &answer);
		vg_channel__answer(&tracee->channel, answer);
	}
	if (question.fd >= 0)
		close(question.fd);
	if (err)
		return explain(tracee, err);
	return found == PACKET_CLOSED;
}
