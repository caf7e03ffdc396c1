/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/*
 * Adds to a finished recording of perf's what our own engine would have saved: the jitdumps that it
 * names, and the code digests of its binaries. A failure only leaves the recording as it is.
 */
void perf_notes__add(const char *recording);
