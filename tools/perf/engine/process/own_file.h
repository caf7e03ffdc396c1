/* SPDX-License-Identifier: GPL-2.0-or-later */
/* To the kernel, the process's executable is the engine. The program must find itself there. */
#pragma once

#include "engine/core/state.h"

/* Notes the path of the program that is being loaded. */
void own_file__note(int fd);
/* Whether the string at @path in the program's memory is /proc/self/@name, or the same by pid. */
bool own_file__is_in_proc(const struct thread *thread, uint64_t path, const char *name);
/* Whether it is a name such as /proc/self/exe. */
bool own_file__is_named(const struct thread *thread, uint64_t path);
/* The program's readlink() of such a name. */
long own_file__read_link(uint64_t buffer, int size);
