/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A note is a key and a value, for a fact that perf.data has no field for. Notes
 * are stored in a feature section that stock perf skips: a u32 count, then for
 * each note a u32 size and the key, and a u32 size and the value. Numbers are
 * written as strtoull() reads them with base 0.
 */
#pragma once

#define FEATURE_PERF_DB_NOTES 250

#define NOTE_ENGINE "engine" /* "software", or absent */
/* Present if each thread's PT has a sync wherever it starts to run code that has changed. */
#define NOTE_SYNCS_FOR_CODE "syncs-for-code"
#define NOTE_CRASH_SIGNAL "crash.signal"
#define NOTE_CRASH_ADDRESS "crash.address"
#define NOTE_CRASH_PID "crash.pid"
#define NOTE_CRASH_TID "crash.tid"
#define NOTE_CRASH_IP "crash.ip"
#define NOTE_OVERWRITTEN "overwritten" /* samples that a ring lost */
#define NOTE_SYMBOLS "symbols." /* followed by a file's path: a perf map of offsets in that file */
#define NOTE_PERF_MAP "perf-map." /* followed by the pid: the text of /tmp/perf-PID.map */
#define NOTE_CODE_DIGEST "code." /* followed by a build id: see base/code_digest.h */
#define NOTE_JIT_DUMP "jitdump." /* followed by the path of a jit-PID.dump: its contents */
#define NOTE_ONLY "only" /* 1 if the trace holds only the calls of some functions */
#define NOTE_VDSO "vdso" /* its ELF image */

/* The ELF note of a core file whose contents are a whole perf.data. */
#define CORE_NOTE_OWNER "PERF-DB"
#define CORE_NOTE_RECORDING 0x50444201

/*
 * The event whose samples are the software engine's markers. Its raw data is
 * this structure, cut after the text.
 */
#define MARKER_EVENT_NAME "perf_db:engine_mark"
#define MARKER_TEXT_MAX 255

struct engine_marker {
	unsigned long long instructions, branches; /* of the thread, so far */
	unsigned char text_size;
	char text[MARKER_TEXT_MAX];
} __attribute__((packed));

/*
 * Markers in a recording by the kernel: a uprobe event, whose group's name ends
 * with the recorder's pid, and the event that reads its counters at each switch.
 */
#define MARKER_PROBE_GROUP "perf_db_"
#define MARKER_PROBE_EVENT "mark"
#define MARKER_SWITCH_EVENT "perf_db_switch"
