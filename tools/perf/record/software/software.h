/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The recorder's side of the software engine. */
#pragma once

#include "record/launch/core_file.h"
#include "record/software/binaries.h"
#include "record/software/channel.h"
#include "record/software/encoder.h"

#define ENGINE_LOG_SIZE 2048

struct tracee_thread {
	int32_t own_tid; /* in the process's pid namespace; encoder.tid is the one that we write */
	struct encoder encoder;
};

struct tracee {
	struct software *software;
	struct channel channel;
	pid_t pid, own_pid; /* 0 until the engine has begun */
	pid_t parent_pid, parent_tid;
	uint64_t clock; /* the newest time given out */
	bool said_goodbye, generates_code;
	char name[16];

	VECTOR(struct tracee_thread *) threads; /* the first is the leader */
	struct tracee_thread *running;
	struct core_image core;
	char log[ENGINE_LOG_SIZE]; /* its start */
};

/* Turns the CPU's time stamp counter into CLOCK_MONOTONIC's nanoseconds. */
struct tsc_calibration {
	uint64_t tsc, nanoseconds;
	double nanoseconds_per_tick;
};

struct software {
	const struct record_options *options;
	struct output output;
	struct binaries binaries;
	struct tsc_calibration clock;
	VECTOR(struct tracee *) tracees;
	pid_t command_pid;
	time_t started;
	int32_t made_up_tids;
	bool ran, crashed, warned_of_syscall;
	struct error *error;
};

int software__record(const struct record_options *options, const struct trace_event *event,
		     int *status, struct error *error);
/* Reads every ring to its end, and makes the file whole. */
int software__save(struct software *software);

/* Adds one to the list. Returns the engine's end of its socket, or -errno. */
int tracee__add(struct software *software, struct tracee **added);
/* Ends its threads, and frees it. The caller takes it off the list. */
void tracee__finish(struct tracee *tracee);
/* Reads the ring as far as it is written. */
int tracee__read_ring(struct tracee *tracee);
/* Reads the ring and takes one packet, if there is one. Returns 1 once the process is gone. */
int tracee__serve(struct tracee *tracee);
void tracee__cut(struct tracee *tracee);

/* tracee_crash.c */
int tracee__note_core_part(struct tracee *tracee, const struct engine_packet *packet, int32_t tid);
int tracee__die(struct tracee *tracee, const struct question *question,
		const struct tracee_thread *thread);
/* The number of instructions in @size bytes. */
unsigned int count_instructions(const void *code, size_t size);

/* tracee_notes.c */
void tracee__save_perf_map(const struct tracee *tracee);
void tracee__log(struct tracee *tracee, const char *text);
/* Shows what of Valgrind's log a user needs: all of it if the engine broke down. */
void tracee__show_log(const struct tracee *tracee);
