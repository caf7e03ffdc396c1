/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The lines of --show-mmap-events and its like: records that are not samples. */
#pragma once

#include "session/session.h"
#include "text/line_start.h"

struct sideband_choice {
	bool mmaps, tasks, switches, losses;
};

bool sideband_choice__has(const struct sideband_choice *choice, const struct record *record);
/* Call it before the record takes effect. It leaves the line for the caller to end. */
void sideband_line__print(struct text_output *output, struct session *session,
			  const struct record *record);
