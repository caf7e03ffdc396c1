/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What the recorder knows while it records with the software engine.
 *
 * The recorder is the perf-db process. A tracee is one process that runs under
 * the engine. Its "own" ids are those of its pid namespace; the others are as
 * the recorder sees them, and go into the recording.
 */
#pragma once

#include "record/launch/core_file.h"
#include "record/software/binaries.h"
#include "record/valgrind/channel.h"
#include "record/valgrind/encoder.h"

#define ENGINE_LOG_SIZE 2048

struct tracee_thread {
	int32_t own_tid;
	struct encoder encoder; /* encoder.tid is the id in the recording */
};

struct tracee {
	struct software *software;
	struct channel channel;
	pid_t pid, own_pid; /* 0 until the engine has sent ENGINE_BEGIN */
	pid_t parent_pid, parent_tid; /* the recorder's pid, for the command itself */
	uint64_t clock; /* the newest time given to its trace or records; it only grows */
	bool ended_cleanly; /* the engine has sent ENGINE_END */
	bool generates_code; /* it has run code that no file holds, so it may have a perf map */
	char name[16]; /* of its first thread */

	VECTOR(struct tracee_thread *) threads; /* the first is the thread group's leader */
	struct tracee_thread *running; /* whose spans come next in the ring, or NULL */
	struct core_image core; /* empty until it crashes under --core */
	char log[ENGINE_LOG_SIZE]; /* the start of Valgrind's log, ending with a NUL */
};

/* Turns the CPU's time stamp counter into CLOCK_MONOTONIC's nanoseconds. */
struct tsc_calibration {
	uint64_t tsc, nanoseconds; /* the two clocks at one instant */
	double nanoseconds_per_tick;
};

struct software {
	const struct record_options *options;
	struct output output;
	struct binaries binaries;
	struct tsc_calibration clock;
	VECTOR(struct tracee *) tracees; /* those that have not ended, in no order */
	pid_t command_pid; /* 0 until the command is started */
	time_t started;
	int32_t made_up_tids; /* how many were given to threads of other pid namespaces */
	bool ran; /* the engine has loaded at least one program */
	bool crashed; /* the recording has crash notes */
	bool warned_of_syscall;
	struct error *error;
};
