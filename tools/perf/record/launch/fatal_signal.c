// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/launch/fatal_signal.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>

#include "abi/notes.h"

bool signal__dumps_core(int signal)
{
	static const int signals[] = { SIGQUIT, SIGILL,	 SIGTRAP, SIGABRT, SIGBUS,
				       SIGFPE,	SIGSEGV, SIGXCPU, SIGXFSZ, SIGSYS };

	for (size_t i = 0; i < ARRAY_SIZE(signals); i++)
		if (signals[i] == signal)
			return true;
	return false;
}

uint64_t signal__fault_address(int signal, int code, uint64_t address)
{
	bool fault = signal == SIGSEGV || signal == SIGBUS || signal == SIGILL || signal == SIGFPE;

	return fault && code > 0 ? address : 0;
}

void fatal_signal__describe(const struct fatal_signal *crash, struct crash_notes *described)
{
	const struct {
		const char *key;
		uint64_t value;
	} facts[CRASH_NOTES] = {
		{ NOTE_CRASH_SIGNAL, crash->signal }, { NOTE_CRASH_ADDRESS, crash->address },
		{ NOTE_CRASH_PID, crash->pid },	      { NOTE_CRASH_TID, crash->tid },
		{ NOTE_CRASH_IP, crash->ip },
	};

	for (size_t i = 0; i < CRASH_NOTES; i++) {
		char *text = described->values[i];
		int size = snprintf(text, sizeof(described->values[i]), "%" PRIu64, facts[i].value);

		described->notes[i] = (struct note){ facts[i].key, text, size };
	}
}
