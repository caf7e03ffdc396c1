/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A progress bar on standard error, if that is a terminal and the work is slow enough. */
#pragma once

#include "session/session.h"

struct progress_bar {
	struct session_sink sink; /* only its progress function is set */
	double started, drawn; /* when it began and was last drawn, in seconds */
	bool visible; /* it is on the screen now, and must be erased before other output */
};

void progress_bar__init(struct progress_bar *bar);
void progress_bar__erase(struct progress_bar *bar);
