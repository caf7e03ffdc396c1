/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The questions that the page can ask, and how a worker answers one. */
#pragma once

#include "view/answer/context.h"

enum http_status {
	HTTP_OK = 200,
	HTTP_BAD_REQUEST = 400,
	HTTP_CONFLICT = 409,
	HTTP_TOO_LARGE = 413,
	HTTP_UNANSWERABLE = 422,
	HTTP_SERVER_ERROR = 500,
	HTTP_UNAVAILABLE = 503,
	HTTP_TIMEOUT = 504,
};

struct route {
	const char *path;
	int (*answer)(struct context *context);
	enum pane pane;
	bool starts_page; /* it is the first thing that a page asks */
	bool has_body;
};

struct reply {
	unsigned int status;
	char *json; /* from malloc() */
	size_t size;
};

/* NULL if there is none. */
const struct route *route__find(const char *path);
/* A question that fails gets a reply too. */
int answer__make(struct context *context, const struct route *route, const struct request *request,
		 struct reply *reply);
/* Replaces what @reply holds. */
void reply__fail(struct reply *reply, unsigned int status, const char *why);
