/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Questions about a dso. It is loaded on first use. Any thread may call these functions. */
#pragma once

#include "machine/elf/frame_state.h"
#include "machine/elf/source_lines.h"
#include "machine/elf/unwind_rule.h"
#include "machine/location.h"

/* Never NULL. Between symbols it returns the dso's SYMBOL_UNKNOWN, which starts and ends at 0. */
struct symbol *dso__find_symbol(struct dso *dso, uint64_t address);

/* Steps through the symbols of a file, by address. Start *@position at 0. */
struct symbol *dso__next_symbol(struct dso *dso, size_t *position);
/* Bytes, not demangled; NULL if it has no name. @symbol came from dso__next_symbol(). */
const char *symbol__linkage_name(const struct symbol *symbol);

/*
 * Calls @take with each other name that the linker folded into @function, as valid text that lasts
 * for that call. Returns 0, -ENOMEM, or the first failure of @take.
 */
int symbol__folded_names(const struct symbol *function,
			 int (*take)(void *context, const char *name), void *context);

/* Copies up to @size bytes, and returns how many there are. See code.h for a process's patches. */
size_t dso__read_code(struct dso *dso, uint64_t address, uint8_t *bytes, size_t size);
/*
 * The same for an address of @function, once the trace has moved on: a JIT's function keeps its
 * bytes. If the code is missing, dso__problem() does not say so.
 */
size_t symbol__read_code(const struct symbol *function, uint64_t address, uint8_t *bytes,
			 size_t size);
/* Grows when bytes that could be read before have changed. */
uint32_t dso__code_version(const struct dso *dso);
/* A dso with no file is taken to be x86. */
bool dso__is_x86(struct dso *dso);
/* 32 or 64. */
int dso__address_bits(struct dso *dso);

/* The state of the function's stack frame just before the instruction at @address. */
enum frame_state dso__frame_state(struct dso *dso, uint64_t address);

/* How to find the caller of the instruction at @address; NULL if the file does not say. */
const struct unwind_rule *dso__unwind_rule(struct dso *dso, uint64_t address);

/* Where an exception goes when it unwinds through the instruction at @address; 0 if nowhere. */
uint64_t dso__landing_pad(struct dso *dso, uint64_t address);

/* The first call may take long, but does not hold up the other dso__ functions. */
struct source_line dso__source_line(struct dso *dso, uint64_t address);
/* The innermost inlined copy that the instruction belongs to, or NULL. It lasts as the dso does. */
const struct inlined_copy *dso__inlined_at(struct dso *dso, uint64_t address);
bool dso__has_source_lines(struct dso *dso);
/* Where a function is defined. Its first instruction may have another line, if it was inlined. */
struct source_line symbol__source_line(const struct symbol *symbol);

/* Why the dso's code or names are missing, such as "not found"; NULL if they are not. */
const char *dso__problem(struct dso *dso);

/* Unlike dso__source_line(), it knows the lines of a jitdump. @location may have no symbol. */
struct source_line location__source_line(struct location location);
