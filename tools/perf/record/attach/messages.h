/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The packets between the recorder and its keeper. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "abi/remark.h"
#include "base/error.h"

enum keeper_order_type {
	ORDER_ATTACH,
	/*
	 * Answered with a KEEPER_DONE once thread @own_tid may go on, and unless that is a failure,
	 * then like ORDER_ATTACH.
	 */
	ORDER_FOLLOW_EXEC,
	/* These get no answer. */
	ORDER_KEEP_CHILD, /* @parent has forked it, so it has the engine too */
	ORDER_RELEASE,
};

/* When the recorder's end is shut or closed, all are released, and a KEEPER_DONE follows. */
struct keeper_order {
	enum keeper_order_type type;
	pid_t pid, parent, own_tid;
};

enum keeper_answer_type {
	KEEPER_THREAD,
	KEEPER_MAPPING, /* of code at @address; it carries the file, if there is one */
	KEEPER_DONE, /* after an attach, it carries the process's socket */
};

struct keeper_answer {
	enum keeper_answer_type type;
	int err;
	uint64_t address;
	bool is_generated;
	int32_t own_tid;
	char name[16];
	/* The packet ends with the part of this that is in use. */
	union {
		uint64_t frames[OPEN_CALLS_MAX];
		struct error error;
	};
};
