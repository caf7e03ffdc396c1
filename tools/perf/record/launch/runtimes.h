/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Asks Python, Node and Java to name the code that they generate, in /tmp/perf-PID.map. */
#pragma once

/* Sets our own environment, so it reaches a runtime that a script or a server starts too. */
int runtimes__ask_for_names(void);
