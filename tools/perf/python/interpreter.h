/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The embedded Python. */
#pragma once

#include "python/state.h"

/* Starts Python with the script's sys.argv and sys.path. */
int interpreter__start(struct script *script);
/* Not 0 if standard output could not be flushed. */
int interpreter__stop(void);
