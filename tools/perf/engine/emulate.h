/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The instructions that translated code leaves to the engine. */
#pragma once

#include "engine/code/cache.h"

/* For an EXIT_INSTRUCTION. @operand is what rcx held there. */
void emulate__instruction(struct thread *thread, const struct exit *exit, uint64_t operand);
/* For an EXIT_MARK. */
void emulate__mark(struct thread *thread);

/* These raise the faults that the CPU would: for running @address, and for a branch to no address. */
void emulate__fetch_fault(struct thread *thread, uint64_t address);
void emulate__protection_fault(struct thread *thread);
