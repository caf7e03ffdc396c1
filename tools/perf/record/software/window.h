/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A window is the part of a process's life that -p, -D and --duration ask for. The engine is
 * attached at its start and taken out at its end, and outside it the process runs natively.
 */
#pragma once

#include "record/launch/child.h"
#include "record/software/state.h"

static inline bool window__is_wanted(const struct record_options *options)
{
	return options->pids.count || options->delay || options->duration;
}

/* Refuses, without touching them, processes that plainly cannot be attached to. */
int window__check(const struct record_options *options, struct error *error);
/* Starts the keeper, and prepares @child. */
int window__start(struct software *software, struct child *child);
/* Starts the command, waits for the delay, and attaches. */
int window__open(struct software *software, struct child *child);
/* Call it after each round. The duration counts from when all threads have entered the engine. */
int window__note_round(struct software *software, struct child *child);
bool window__is_over(const struct software *software, const struct child *child);
/* The milliseconds until it is, but no more than @most. */
int window__time_left(const struct software *software, int most);
