/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/*
 * Copies the jitdumps that a finished recording of perf's names into it. If that fails, the
 * export reads them from their paths.
 */
void jit_dumps__save(const char *recording);
