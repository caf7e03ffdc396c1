/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Imports a saved /proc/system_profile of Linux's CRIS port: pairs of a 32-bit pid and ip. */
#pragma once

#include "profile/profile.h"

/* @path may be "-". */
int cris_dump__import(struct profile *profile, const char *path, struct error *error);
