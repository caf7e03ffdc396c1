/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The engine's end of a thread's log: see abi/engine.h. Translated code writes most of it. */
#pragma once

#include "engine/core/state.h"

/* A call or return logs the time once this many bytes have been logged since the last. */
#define LOG_BYTES_PER_TIME 192

/* Gets a log from the recorder, with an ENGINE_BEGIN or an ENGINE_THREAD. */
void log__open(struct thread *thread, struct engine_message question, const void *payload);
void log__close(struct thread *thread);

/* Appends a message, with the time and the thread's rip. It may wait for the recorder. */
void log__post(struct thread *thread, struct engine_message message, const void *payload);
/* The same for a message that has only a type and a number. */
void log__say(struct thread *thread, enum engine_message_type type, int number);
/* Says ENGINE_INTERRUPT, if the thread is in its code. */
void log__interrupt(struct thread *thread, int signal);
/* Whether a fault at @address means that the chunk is full. */
bool log__is_guard(const struct thread *thread, uint64_t address);
