/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "session/session.h"
#include "text/frame_walk.h"
#include "text/selection.h"

struct script_options {
	const char *name; /* a path, or the name of one of our scripts or of perf's */
	int argc; /* the script's arguments, without its name */
	char *const *argv;
	const struct recording_info *input;
	struct session_options *session; /* script__start() may change these */
	struct selection *selection; /* the samples that its event handlers get */
	const struct chain_options *chains; /* what they get of each call chain */
	struct session_sink *progress; /* takes the progress of an export script */
	/* Erases the progress bar, before anything else is printed. */
	void (*hide_progress)(struct session_sink *progress);
};
