// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/valgrind/encoder.h"

#define BUFFER_SIZE (256 << 10)
#define SYNC_INTERVAL 4096

int vg_encoder__init(struct encoder *encoder, const struct encoder_format *format,
		     struct output *output, int32_t tid)
{
	*encoder = (struct encoder){
		.output = output,
		.format = format,
		.queue = output->queue_count++,
		.tid = tid,
		.settled = true,
		.buffer = malloc(BUFFER_SIZE + 2 * ENCODER_BATCH_BYTES),
	};
	encoder->next = encoder->buffer;
	return encoder->buffer ? 0 : -ENOMEM;
}

void vg_encoder__cut(struct encoder *encoder)
{
	struct encoded_chunk chunk = { .queue = encoder->queue, .bytes = encoder->buffer };

	if (encoder->next == encoder->buffer)
		return;
	encoder->format->close(encoder);
	chunk.buffer = (struct aux_buffer){
		.size = encoder->next - encoder->buffer,
		.offset = encoder->offset,
		.reference = encoder->time,
		.tid = encoder->tid,
		.cpu = NO_CPU,
	};
	chunk.start_time = encoder->opened_at;
	chunk.end_time = encoder->time;
	chunk.branches = encoder->branches - encoder->branches_before;
	output__trace(encoder->output, &chunk);
	encoder->offset += chunk.buffer.size;
	encoder->next = encoder->buffer;
}

/* Call it before writing: afterwards there is room for a batch. */
static void prepare(struct encoder *encoder)
{
	if (encoder->next - encoder->buffer >= BUFFER_SIZE ||
	    encoder->branches - encoder->branches_before >= encoder->output->branches_per_chunk)
		vg_encoder__cut(encoder);
	encoder->settled = false;
	if (encoder->next == encoder->buffer) {
		encoder->opened_at = encoder->time;
		encoder->branches_before = encoder->branches;
	}
	if (encoder->format->sync && (encoder->next == encoder->buffer ||
				      encoder->next - encoder->pt.last_sync >= SYNC_INTERVAL))
		encoder->format->sync(encoder);
}

static void leave_span(struct encoder *encoder)
{
	if (encoder->state != ENCODER_LEAVING)
		return;
	prepare(encoder);
	encoder->instructions += span__completed(encoder->span, encoder->target);
	if (span__kind(encoder->span) == SPAN_SYSCALL) {
		encoder->format->syscall(encoder, span__last(encoder->span));
		encoder->state = ENCODER_OUTSIDE;
		return;
	}
	encoder->branches += span__branches(encoder->span, encoder->target);
	encoder->format->branch(encoder, encoder->target);
	encoder->state = ENCODER_AT;
	encoder->ip = encoder->target;
}

void vg_encoder__set_time(struct encoder *encoder, uint64_t time)
{
	/* A plain timestamp would not apply to the direct branches that come first. */
	bool after_record = encoder->settled && encoder->state >= ENCODER_AT;

	if (!after_record)
		leave_span(encoder);
	encoder->time = time;
	if (!encoder->format->time)
		return;
	prepare(encoder);
	if (after_record)
		encoder->format->sync(encoder);
	else
		encoder->format->time(encoder);
}

void vg_encoder__reach(struct encoder *encoder, uint64_t ip)
{
	if (encoder->state != ENCODER_IN_SPAN)
		return;
	encoder->state = ENCODER_LEAVING;
	encoder->target = ip;
	if (span__kind(encoder->span) == SPAN_SYSCALL)
		leave_span(encoder);
}

/* Gets to @ip, through the kernel if the thread was not heading there. */
static void go_to(struct encoder *encoder, uint64_t ip)
{
	vg_encoder__reach(encoder, ip);
	leave_span(encoder);
	prepare(encoder);
	if (encoder->state == ENCODER_AT && encoder->ip == ip)
		return;
	if (encoder->state == ENCODER_AT)
		encoder->format->interrupt(encoder, encoder->ip);
	encoder->format->enter(encoder, ip);
	encoder->state = ENCODER_AT;
	encoder->ip = ip;
}

size_t vg_encoder__follow(struct encoder *encoder, const unsigned long long *spans, size_t count)
{
	size_t done = 0;

	while (done < count && span__kind(spans[done]) != SPAN_MESSAGE) {
		go_to(encoder, span__start(spans[done]));
		encoder->state = ENCODER_IN_SPAN;
		encoder->span = spans[done++];
		done += encoder->format->follow(encoder, spans + done,
						min(count - done, ENCODER_BATCH));
		encoder->ip = span__start(encoder->span);
	}
	return done;
}

void vg_encoder__interrupt(struct encoder *encoder, uint64_t ip)
{
	/* A signal whose handler could not be entered is followed by a fatal one. */
	if (encoder->state == ENCODER_INTERRUPTED && encoder->ip == ip)
		return;
	go_to(encoder, ip);
	encoder->format->interrupt(encoder, ip);
	encoder->state = ENCODER_INTERRUPTED;
}

void vg_encoder__fault(struct encoder *encoder, uint64_t ip, unsigned int completed)
{
	prepare(encoder);
	encoder->instructions += completed;
	encoder->format->interrupt(encoder, ip);
	encoder->state = ENCODER_INTERRUPTED;
	encoder->ip = ip;
}

void vg_encoder__ptwrite(struct encoder *encoder, uint64_t ip, uint64_t value, int size)
{
	if (!encoder->output->event->ptwrites || encoder->state != ENCODER_IN_SPAN)
		return;
	prepare(encoder);
	encoder->format->ptwrite(encoder, ip, value, size);
	/* A decoder is now at @ip, so no later sync may point before it. */
	encoder->ip = ip;
}

void vg_encoder__settle_for_code(struct encoder *encoder)
{
	if (encoder->settled)
		return;
	/* Direct branches leave no packet, so PT must say how far they led. */
	if (!encoder->format->sync) {
		vg_encoder__cut(encoder);
	} else if (encoder->state >= ENCODER_AT) {
		prepare(encoder);
		encoder->format->sync(encoder);
	}
	encoder->settled = true;
}

void vg_encoder__settle(struct encoder *encoder)
{
	leave_span(encoder);
	vg_encoder__settle_for_code(encoder);
}

void vg_encoder__stop(struct encoder *encoder)
{
	leave_span(encoder);
	if (encoder->state >= ENCODER_AT)
		vg_encoder__fault(encoder, encoder->ip, 0);
}

void vg_encoder__finish(struct encoder *encoder)
{
	vg_encoder__stop(encoder);
	vg_encoder__cut(encoder);
	free(encoder->buffer);
}
