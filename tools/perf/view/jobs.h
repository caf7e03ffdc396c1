/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The requests that wait for an answer. Each kind of pane has a worker of its own, so a slow
 * question holds up only others of its kind.
 */
#pragma once

#include <poll.h>
#include <sys/stat.h>

#include "view/worker.h"

#define MAX_JOBS 32
/* The most descriptors that jobs__watch() adds. */
#define JOBS_WATCHED (MAX_JOBS + PANE_COUNT)

struct job {
	const struct route *route;
	struct request request;
	int client; /* its socket. If that closes, the job is cancelled */
	struct reply reply; /* its status is 0 until the job is done */
	time_t deadline;
};

/* Start with zeros, and set the first three fields. */
struct jobs {
	struct viewed_file file;
	unsigned int time_limit; /* seconds */
	void (*on_done)(struct job *job);

	struct stat version; /* of the file that the page shows */
	struct job *queue[MAX_JOBS]; /* oldest first */
	size_t count;
	struct worker workers[PANE_COUNT];
	struct job *running[PANE_COUNT]; /* NULL where the worker is idle */
};

/* The job must last until on_done() is called, which may be at once. */
void jobs__add(struct jobs *jobs, struct job *job);
/* Fills @watched for poll(), and returns their number. Pass them to the next, at least each second. */
size_t jobs__watch(const struct jobs *jobs, struct pollfd *watched);
void jobs__advance(struct jobs *jobs, const struct pollfd *watched);
/* Fails every job, and stops the workers. */
void jobs__stop(struct jobs *jobs, unsigned int status, const char *why);
