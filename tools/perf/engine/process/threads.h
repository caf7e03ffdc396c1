/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The life of the engine's threads and processes. */
#pragma once

#include "engine/core/state.h"

/* A thread with an empty cache and no log, which is on no list. NULL without memory. */
struct thread *threads__create(struct process *process);
/* Frees a thread that is on no list, and is not the caller. */
void threads__destroy(struct thread *thread);
/* Hold engine.lock for these. A thread counts in its process while it is on the list. */
void threads__add(struct thread *thread);
void threads__remove(struct thread *thread);

/* In the thread itself, with signals blocked: takes its id, and installs its signal stack. */
void threads__attach(struct thread *thread);
void threads__note_segment_bases(struct thread *thread);

/* The program's exit and exit_group. */
_Noreturn void threads__exit(struct thread *thread, long number, long status);
/* The first step of leaving, which asks the others to: see requests__leave_all(). */
void threads__end_log(struct thread *thread, bool ends_calls);
/* Answers REQUEST_LEAVE: the thread goes on natively. */
_Noreturn void threads__leave(struct thread *thread);
