/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Carries out the instructions that code/stack_sites.h finds, and writes their hints. */
#pragma once

#include "engine/code/cache.h"

void stack_hints__emulate(struct thread *thread, const struct exit *exit, uint64_t operand);
