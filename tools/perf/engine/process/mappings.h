/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Follows what the program maps, unmaps and protects, as far as that concerns code. */
#pragma once

#include "engine/core/state.h"

/* The program's mmap, munmap, mprotect, pkey_mprotect, mremap and shmat. */
long mappings__call(struct thread *thread, long number, const uint64_t args[6]);
