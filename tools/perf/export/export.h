/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Turns a session's samples into rows. */
#pragma once

#include "export/sink.h"

/* Reads the whole session, and sends its rows to @sink. */
int export__session(struct session *session, const struct export_filter *filter,
		    struct row_sink *sink);
