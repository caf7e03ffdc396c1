/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A recording shows a program's arguments, addresses and code, so only its owner may read it. */
#pragma once

#include "base/error.h"

/*
 * Both engines create a recording with mode 0600, and move an older one aside. But they write
 * into an empty file that has its name already, so that one must be made private first.
 */
int private_output__prepare(const char *path, struct error *error);
