/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads the values of a watched call, and logs them. @index is its place in watch.calls. */
#pragma once

#include "engine/core/state.h"

void capture__arguments(struct thread *thread, unsigned int index);
void capture__result(struct thread *thread, unsigned int index);
