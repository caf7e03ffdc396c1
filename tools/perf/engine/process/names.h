/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Tells the recorder when a thread gets a new name, by prctl() or through /proc. */
#pragma once

#include "engine/core/state.h"

#define THREAD_NAME_SIZE 16

/* Call these after a successful prctl(PR_SET_NAME), open for writing, and write. */
void names__after_prctl(struct thread *thread, uint64_t name);
void names__after_open(struct thread *thread, uint64_t path, int fd);
void names__after_write(struct thread *thread, int fd, uint64_t bytes, size_t size);
