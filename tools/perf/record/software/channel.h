/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The recorder's end of one process's socket: see abi/engine.h. Nothing from it is trusted. */
#pragma once

#include <sys/types.h>

#include "record/software/thread_log.h"

/* The engine waits for an answer to all but ENGINE_NUDGE. */
struct question {
	pid_t pid; /* of the sender, as we see it */
	int32_t own_pid, own_tid; /* as the sender sees them */
	int fd; /* or -1; the receiver closes it */
	struct message message;
};

/* Returns the engine's end, and puts ours in @socket; or returns -errno. */
int channel__open(int *socket);
/* Never waits. Returns 1 with a question, 0 if there is none, -EPIPE once closed, or -EPROTO. */
int channel__receive(int socket, struct question *question);
/* Passes @fd and closes it, unless it is negative. */
void channel__answer(int socket, struct engine_answer answer, int fd);
