/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The program's code, read for translation. */
#pragma once

#include "engine/code/instruction.h"
#include "engine/core/state.h"

#define SOURCE_SIZE_MAX 512

/* A private copy, which cannot change or vanish while it is translated. */
struct source {
	uint64_t start;
	unsigned int size; /* it holds at least one whole instruction */
	bool generated; /* then it is one block: it ends with its first branch, or before */
	uint8_t bytes[SOURCE_SIZE_MAX + 2 * INSTRUCTION_READ_MAX];
};

enum source_result {
	SOURCE_READ,
	SOURCE_NOT_EXECUTABLE, /* from source->start + source->size on */
	SOURCE_UNREADABLE, /* it is executable, but we cannot read it */
};

/* Hold engine.lock for these. */
enum source_result source__read(struct source *source, uint64_t pc);
/*
 * Whether the direct jump or call at @pc, whose target is @target, comes back to itself
 * without anything that the log would show.
 */
bool source__is_silent_cycle(const struct thread *thread, uint64_t pc, uint64_t target);
/* Whether the instruction at @pc ends the sequence of perf_db_mark(). */
bool source__is_mark(const struct instruction *instruction, const uint8_t *bytes, uint64_t pc);
/* Whether it moves a value into rsp, other than the frame pointer. */
bool source__loads_stack(const struct instruction *instruction, const uint8_t *bytes);
