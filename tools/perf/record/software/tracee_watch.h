/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the recorder does for --trigger, and for the other watched functions as time passes. */
#pragma once

#include "record/software/state.h"

/* Takes an ENGINE_REMARK. The arguments of an open call are kept, to name it if it is slow. */
int tracee_watch__note_remark(struct tracee_thread *thread, const struct message *message);
/* Takes an ENGINE_TIMED, and saves the thread's ring if the call was slow. */
int tracee_watch__take_time(struct tracee_thread *thread, const struct message *message,
			    uint64_t time);
/* Frees the arguments that are kept. */
void tracee_watch__forget(struct software *software);

/* Reports on the watched functions: after each round, and with @is_last at the end. */
void tracee_watch__report(struct software *software, bool is_last);
