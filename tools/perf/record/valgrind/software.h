/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Records a command with the software engine. */
#pragma once

#include "record/launch/options.h"
#include "record/launch/trace_event.h"

/* Returns 0 and the command's exit status, as record__run() does. */
int vg_software__record(const struct record_options *options, const struct trace_event *event,
			int *status, struct error *error);
