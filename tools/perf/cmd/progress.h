/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A progress bar on standard error, if that is a terminal and the work is slow enough. */
#pragma once

#include "session/session.h"

struct progress_bar {
	struct session_sink sink; /* only its progress function is set */
	double started, drawn; /* seconds */
	bool visible;
};

void progress_bar__init(struct progress_bar *bar);
void progress_bar__erase(struct progress_bar *bar);
