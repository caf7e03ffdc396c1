/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A seccomp filter applies to the engine's own system calls too, and we never weaken one. */
#pragma once

#include "engine/core/system.h"

/* Whether the filter that the struct sock_fprog at @address describes could deny one of them. */
bool seccomp__could_deny_engine(uint64_t address);
