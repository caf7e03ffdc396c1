/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One traced process: answers its questions, and turns them into records. */
#pragma once

#include "record/software/state.h"

/* Adds one to the list. Returns the engine's end of its socket, or -errno. */
int tracee__add(struct software *software, struct tracee **added);
/* Ends its threads, and frees it. The caller takes it off the list. */
void tracee__finish(struct tracee *tracee);
/* Reads its logs as far as they are written. */
int tracee__catch_up(struct tracee *tracee);
/* The same, and takes one question if there is one. Returns 1 once the process is gone. */
int tracee__serve(struct tracee *tracee);

/* Hands every thread's buffered trace to the output. */
void tracees__cut(struct software *software);
/* Reads every log to its end, and makes the file a complete recording. */
int tracees__save(struct software *software);
/* If --trigger has saved some threads' rings in this round, saves the rest. */
int tracees__finish_triggered_save(struct software *software);
