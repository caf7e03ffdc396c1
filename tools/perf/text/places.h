/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Prints places in the code as perf script does: addresses, symbols, source lines and call chains. */
#pragma once

#include <stdio.h>

#include "text/frame_cache.h"
#include "text/frame_walk.h"

struct places {
	FILE *out;
	uint64_t shown; /* a set of enum text_column */
};

/* @name may be NULL. */
void places__print_symbol(struct places places, const char *name, struct location location,
			  bool with_offset);
/* Prints @before, the dso and ")", if dsos are shown. */
void places__print_dso(struct places places, const char *before, struct location location);
/* The address, and as much of its symbol and dso as is shown. */
void places__print_location(struct places places, uint64_t address, struct location location);
bool places__show_source_of(struct places places, struct location location);
/* Starts a new line. Call it only if places__show_source_of(). */
void places__print_source_line(struct places places, struct location location,
			       struct source_line source);
/* Ends the present line, and prints a line for each frame. */
void places__print_chain(struct places places, const struct sample *sample,
			 const struct chain_options *options, struct frame_cache *cache);
