/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "base/error.h"

/* Removes the journals of the database at @path. SQLite would apply them to its replacement. */
int journals__remove(const char *path, struct error *error);
