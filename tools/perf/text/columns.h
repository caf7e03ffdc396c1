/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which columns the text shows for each kind of event: perf's -F. */
#pragma once

#include "base/error.h"
#include "data/format/record.h"

enum text_column {
	SHOW_COMM = 1 << 0,
	SHOW_PID = 1 << 1,
	SHOW_TID = 1 << 2,
	SHOW_CPU = 1 << 3,
	SHOW_MISC = 1 << 4,
	SHOW_TIME = 1 << 5,
	SHOW_PERIOD = 1 << 6,
	SHOW_EVENT = 1 << 7,
	SHOW_FLAGS = 1 << 8,
	SHOW_TRACE = 1 << 9,
	SHOW_SYNTH = 1 << 10,
	SHOW_ADDR = 1 << 11,
	SHOW_DATA_SRC = 1 << 12,
	SHOW_WEIGHT = 1 << 13,
	SHOW_INS_LAT = 1 << 14,
	SHOW_IP = 1 << 15,
	SHOW_SYM = 1 << 16,
	SHOW_SYMOFF = 1 << 17,
	SHOW_DSO = 1 << 18,
	SHOW_SRCLINE = 1 << 19,
	SHOW_IREGS = 1 << 20,
	SHOW_UREGS = 1 << 21,
	SHOW_BRSTACK = 1 << 22,
	SHOW_BRSTACKSYM = 1 << 23,
	SHOW_INSNLEN = 1 << 24,
	SHOW_INSN = 1 << 25,
	SHOW_PHYS_ADDR = 1 << 26,
	SHOW_DATA_PAGE_SIZE = 1 << 27,
	SHOW_CODE_PAGE_SIZE = 1 << 28,
	SHOW_IPC = 1 << 29,
	SHOW_CALLINDENT = 1 << 30,
	SHOW_DISASM = 1UL << 31,
	SHOW_BRSTACKINSN = 1UL << 32,
	SHOW_BRSTACKINSNLEN = 1UL << 33,
};

/* The TYPE of "-F TYPE:FIELD,...". */
enum event_class {
	CLASS_HARDWARE,
	CLASS_SOFTWARE,
	CLASS_TRACEPOINT,
	CLASS_RAW,
	CLASS_BREAKPOINT,
	CLASS_SYNTH,
	CLASS_OTHER,
	CLASS_COUNT,
};

/* All zeros is perf's default. */
struct columns {
	struct column_choice {
		uint64_t added, removed; /* sets of enum text_column */
		bool replaced; /* given without signs, so the defaults do not apply */
	} of[CLASS_COUNT];
	bool nanoseconds; /* times have nine decimals instead of six */
	enum { TIMES_ABSOLUTE, TIMES_SINCE_FIRST, TIMES_SINCE_PREVIOUS } times;
	bool assembly; /* "insn" and "brstackinsn" show assembly in place of bytes */
	int dso_width; /* to which the dso's name is padded before "callindent" */
	bool no_call_chains; /* show only the sample's own ip, even if it has a call chain */
};

/* Takes one -F argument: "[TYPE:]FIELD,...", where either every field has a sign or none has. */
int columns__parse(struct columns *columns, const char *text, struct error *error);
/* Fails if a column was asked for that none of @events samples. */
int columns__check(const struct columns *columns, const struct event *const *events, size_t count,
		   const char *path, struct error *error);
/* The set of enum text_column to show for the samples of @event. */
uint64_t columns__of_event(const struct columns *columns, const struct event *event);
/* Whether the call chain stands in place of the ip, for an event with the columns @shown. */
bool columns__show_chain(const struct columns *columns, const struct event *event, uint64_t shown);
/* Whether @column was asked for, for any kind of event. */
bool columns__were_asked_for(const struct columns *columns, enum text_column column);
