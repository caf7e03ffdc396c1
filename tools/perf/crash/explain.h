/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Describes the crash in a recording: the signal, the call stack and the last branches. */
#pragma once

#include <stdio.h>

#include "session/session.h"

/* Fails, and says how to record one, if @recording holds no crash. */
int crash__require(const struct recording *recording, struct error *error);
/* Decodes the whole session, which must deliver branches and follow calls. */
int crash__explain(struct session *session, size_t branch_count, FILE *out, struct error *error);
