/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One use of --only, --trigger or --capture. */
#pragma once

#include <stdint.h>

#include "abi/watch.h"

enum given_type { GIVEN_NOTHING, GIVEN_INT, GIVEN_INT32, GIVEN_STR };

struct watch_request {
	enum site_role role;
	const char *option; /* as in "--only" */
	const char *function;
	uint64_t threshold; /* of a trigger, in nanoseconds */
	/* Of a capture: for its integer and pointer arguments, in order. */
	enum given_type types[CAPTURE_ARGUMENTS_MAX], result_type;
	unsigned int type_count;
};
