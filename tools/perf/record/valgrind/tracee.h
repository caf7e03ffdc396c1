/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Turns what the engine says of each process into records and trace. */
#pragma once

#include "record/valgrind/state.h"

/* Adds one to the list. Returns the engine's end of its socket, or -errno. */
int vg_tracee__add(struct software *software, struct tracee **added);
/* Ends its threads, and frees it. The caller takes it off the list. */
void vg_tracee__finish(struct tracee *tracee);
/* Reads the ring as far as it is written. */
int vg_tracee__read_ring(struct tracee *tracee);
/* Reads the ring and takes one packet, if there is one. Returns 1 once the process is gone. */
int vg_tracee__serve(struct tracee *tracee);

/* Hands every thread's buffered trace to the output. */
void vg_tracees__cut(struct software *software);
/* Reads every ring to its end, and makes the file a complete recording. */
int vg_tracees__save(struct software *software);
