/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The socket to the recorder: see abi/engine.h. */
#pragma once

#include "engine/core/state.h"

/* Makes @fd the process's socket, under a number that the program is unlikely to want. */
void recorder__adopt_socket(struct process *process, int fd);
/* Gives the socket another number. */
void recorder__move_socket(struct process *process);

/*
 * These pass @fd unless it is NO_FD, wait for the answer, and return its descriptor or NO_FD. If
 * the recorder is gone, or recorder__ask_for_fd() gets none, the thread gives up.
 */
int recorder__ask(struct thread *thread, struct engine_message message, const void *payload,
		  int fd);
int recorder__ask_for_fd(struct thread *thread, struct engine_message message, const void *payload);
/* Never waits. Returns false if the recorder is gone. */
bool recorder__nudge(struct thread *thread);
