/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Turns what the engine says of each process into records and trace. */
#pragma once

#include "record/software/state.h"

/* Adds one to the list. Returns the engine's end of its socket, or -errno. */
int tracee__add(struct software *software, struct tracee **added);
/* Ends its threads, and frees it. The caller takes it off the list. */
void tracee__finish(struct tracee *tracee);
/* Reads the ring as far as it is written. */
int tracee__read_ring(struct tracee *tracee);
/* Reads the ring and takes one packet, if there is one. Returns 1 once the process is gone. */
int tracee__serve(struct tracee *tracee);

/* Hands every thread's buffered trace to the output. */
void tracees__cut(struct software *software);
/* Reads every ring to its end, and makes the file a complete recording. */
int tracees__save(struct software *software);
