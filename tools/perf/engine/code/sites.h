/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The watched functions of the address space: see abi/watch.h. */
#pragma once

#include "abi/watch.h"
#include "engine/core/state.h"

/* Hold engine.lock for these two. @fd is what the recorder has answered with; it is closed. */
void sites__add(struct thread *thread, int fd);
void sites__remove(uint64_t start, uint64_t end);
/* A resolver has returned @address. This takes the lock. */
void sites__add_chosen(struct thread *thread, const struct engine_site *resolver, uint64_t address);

/* The roles that a call of the site has for the thread, as muted as it is now. */
unsigned int sites__roles(const struct thread *thread, const struct engine_site *site);
/* The site at @pc, if it has any such role. It lasts as long as its code is mapped. */
const struct engine_site *sites__find(const struct thread *thread, uint64_t pc);
