/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The columns with which every line starts, for a sample or any other record: who, and when. */
#pragma once

#include <stdio.h>

#include "text/columns.h"

struct line_start {
	const char *comm; /* bytes */
	int32_t pid, tid, cpu;
	uint16_t cpumode;
	const char *misc_letters; /* what the "misc" column shows after the CPU mode */
	uint64_t time;
};

/* Where the lines go, and what they count their times from. */
struct text_output {
	FILE *out;
	const struct columns *columns;
	uint64_t time_origin; /* stays 0 for absolute times, and until a line has had a time */
};

/* @shown is the set of columns of @event. */
void line_start__print(struct text_output *output, const struct event *event, uint64_t shown,
		       const struct line_start *start);
void print_right_aligned(FILE *out, const char *name, int width);
