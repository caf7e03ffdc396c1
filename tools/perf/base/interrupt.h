/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Long loops poll interrupted() and unwind with -EINTR, so that no output is left behind. */
#pragma once

/* Catches SIGINT, SIGTERM and SIGHUP, and turns SIGXFSZ into an ordinary write error. */
void interrupt__catch(void);
/* The signal that arrived, or 0. */
int interrupted(void);
