/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A symbol is a named range of code. Two terms are used throughout:
 *
 * A cold part is the rarely executed code of a function, which the compiler has
 * moved away from the rest. gcc names it "f.cold". The function is its owner.
 *
 * A thunk is a stub that stands in for an indirect branch or a return, as a
 * defence against speculation.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Where aliases differ in kind, the later kind in this list wins. */
enum symbol_kind {
	SYMBOL_FUNCTION,
	SYMBOL_UNKNOWN, /* one for each dso: all the code that nothing describes */
	SYMBOL_PLT, /* an entry in .plt, .plt.sec, .plt.got or .iplt, named "f@plt" */
	SYMBOL_PLT_HEADER, /* the stub that jumps to the lazy resolver */
	SYMBOL_THUNK, /* known by its name */
};

/* perf's numbers. */
enum symbol_binding { BINDING_LOCAL, BINDING_GLOBAL, BINDING_WEAK };

/* Nothing in a symbol changes once a lookup has returned it. */
struct symbol {
	struct dso
		*dso; /* whose symbol it is; this folder stores the pointer, and never follows it */
	const char *name; /* demangled, valid text */
	uint64_t start, end; /* in the dso's own addresses; @end is exclusive */
	struct symbol *function; /* the owner if this is a cold part, and otherwise itself */
	/*
	 * In a stripped file, a cold part that starts with no stack frame looks
	 * like a function. This is its owner if it is a cold part, or NULL.
	 */
	struct symbol *possible_owner;
	uint8_t kind; /* enum symbol_kind */
	uint8_t binding; /* enum symbol_binding */
	bool from_jit_dump; /* it has its own bytes and lines: its addresses may be reused */
	bool unnamed; /* we made up the name: "DSO+0xADDRESS" or "unknown" */
};
