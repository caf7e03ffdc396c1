/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The field "brstackinsn": every instruction that ran between the branches of a branch stack. */
#pragma once

#include <stdio.h>

#include "session/sample.h"

struct branch_code_options {
	const char *arch; /* the recording's, or NULL */
	bool assembly; /* in place of the bytes */
	bool lengths;
};

/* Starts a new line, and ends each of its own. Prints nothing for a sample with no branches. */
void branch_code__print(const struct sample *sample, const struct branch_code_options *options,
			FILE *out);
