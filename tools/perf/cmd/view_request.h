/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * libmicrohttpd brings a TLS library, which would slow the start of every command. So a second
 * executable, perf-db-view, links it, and is this one subcommand. They differ in which
 * view_request__run() they have: view_handoff.c starts the other, view_server.c does the work.
 */
#pragma once

#include "cmd/database_source.h"

struct view_request {
	char **argv; /* the subcommand's */
	struct database_source source;
	uint32_t port; /* 0 for any that is free */
	uint32_t time_limit; /* seconds */
	bool no_browser;
};

/* Serves until a signal stops it. Returns the exit status. */
int view_request__run(struct view_request *request);
