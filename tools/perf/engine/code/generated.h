/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Generated code is any code that the program can change, or that no ELF file holds.
 * The recorder gets its bytes, and its blocks check on entry that they are still valid.
 * Hold engine.lock for all of these.
 */
#pragma once

#include "engine/code/emit.h"

/* The most bytes of generated code in one block. */
#define GENERATED_BLOCK_MAX 64

/* Logs the @size bytes at out->pc, and emits their check. Returns false without memory. */
bool generated__begin_block(struct emitter *out, const uint8_t *bytes, unsigned int size);
/* Makes the checks in a range fail for good: other memory has taken its place. */
void generated__forget(uint64_t start, uint64_t end);
/* Makes them fail while the range is not executable. */
void generated__set_executable(uint64_t start, uint64_t end, bool executable);
