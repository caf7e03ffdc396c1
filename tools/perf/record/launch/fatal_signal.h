/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The signal that a process died of, and how a recording notes it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "data/read/recording.h"

struct fatal_signal {
	int signal, code; /* si_signo and si_code */
	int32_t pid, tid; /* the thread that got it */
	uint64_t address; /* see signal__fault_address() */
	uint64_t ip; /* the instruction that faulted, or that would have run next */
};

#define CRASH_NOTES 5

/* A fatal signal as the notes of a recording. */
struct crash_notes {
	struct note notes[CRASH_NOTES]; /* they point into @values */
	char values[CRASH_NOTES][24];
};

/* Whether the default action of a signal is to dump core. */
bool signal__dumps_core(int signal);
/* The fault's address, for the signals that have one, else 0. */
uint64_t signal__fault_address(int signal, int code, uint64_t address);
void fatal_signal__describe(const struct fatal_signal *crash, struct crash_notes *described);
