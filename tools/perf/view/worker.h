/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A worker is a child process that answers requests, one at a time. Killing it cancels a question
 * at any point and frees all its memory, and a database that crashes it does not end the server.
 */
#pragma once

#include <sys/types.h>

#include "view/answer/answer.h"

/* All zeros is one that has not started. */
struct worker {
	pid_t pid;
	int socket; /* readable once the reply is ready, or the worker has died */
};

/* Starts the worker if it is not running. */
int worker__ask(struct worker *worker, const struct viewed_file *file, const struct route *route,
		const struct request *request);
int worker__take_reply(struct worker *worker, struct reply *reply);
void worker__stop(struct worker *worker);
