/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The code at which a call or an indirect branch enters a block. branches.c explains it. */
#pragma once

#include "engine/code/emit.h"

/* Writes the ENTRY_TRAP_PAD of out->pc, and returns its offset. */
uint32_t entries__emit_trap_pad(struct emitter *out);
/* Writes an entry for out->pc that falls into what follows, and returns its offset. */
uint32_t entries__emit(struct emitter *out, enum entry_kind kind);
