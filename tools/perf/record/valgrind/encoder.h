/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Turns one thread's spans (abi/valgrind.h) into BTS records or PT packets.
 *
 * A span's branch is known only when the next thing happens, so the newest span
 * is always held back. The bytes collect in a buffer, which is cut into an
 * AUXTRACE record when it is full, and whenever the owner asks.
 */
#pragma once

#include "record/valgrind/encoder_format.h"

int vg_encoder__init(struct encoder *encoder, const struct encoder_format *format,
		     struct output *output, int32_t tid);
/* Stops, writes what is left, and frees. */
void vg_encoder__finish(struct encoder *encoder);

/* Takes spans up to the first message, and returns how many. */
size_t vg_encoder__follow(struct encoder *encoder, const unsigned long long *spans, size_t count);
void vg_encoder__set_time(struct encoder *encoder, uint64_t time);
/* The newest span is over, and led to @ip. */
void vg_encoder__reach(struct encoder *encoder, uint64_t ip);
/* A signal came before @ip ran. */
void vg_encoder__interrupt(struct encoder *encoder, uint64_t ip);
/* The same within the newest span, of which only @completed instructions ran. */
void vg_encoder__fault(struct encoder *encoder, uint64_t ip, unsigned int completed);
void vg_encoder__ptwrite(struct encoder *encoder, uint64_t ip, uint64_t value, int size);
/* Makes sure that a decoder dates all code so far before anything that comes later. */
void vg_encoder__settle(struct encoder *encoder);
/* The same, but a branch that awaits the code at its target stays back, to be dated after that. */
void vg_encoder__settle_for_code(struct encoder *encoder);
/* Ends the trace where the thread is, if it is in user space. */
void vg_encoder__stop(struct encoder *encoder);
/* Hands the buffer to the output. */
void vg_encoder__cut(struct encoder *encoder);
