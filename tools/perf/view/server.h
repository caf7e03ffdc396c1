/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The HTTP side of "perf-db view". It has one thread, and never reads the database:
 *
 *   server.c   checks each request, and serves the page
 *   jobs.c     queues the questions, and cancels them
 *   worker.c   the child processes that answer
 *   answer/    turns a request into questions of report/ask/, and their rows into JSON
 *   web/       the page
 */
#pragma once

#include <stdint.h>

#include "base/error.h"

struct server;

struct server_options {
	const char *database;
	const char *name; /* of the file that the user gave */
	uint16_t port; /* 0 for any that is free */
	unsigned int time_limit; /* of one question, in seconds */
};

/* Starts to listen. Close it even after a failure. */
int server__open(struct server **opened, const struct server_options *options, struct error *error);
/* The page's URL, with the token. */
const char *server__address(const struct server *server);
/* A URL that leads there once. It is for a command line, which every user can read. */
const char *server__invite(struct server *server);
/* Returns 0 once interrupted(). */
int server__run(struct server *server);
void server__close(struct server *server);
