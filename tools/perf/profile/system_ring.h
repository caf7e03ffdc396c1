/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The ring of a kernel with CONFIG_SYSTEM_PROFILE. It samples from boot on, and never stops. */
#pragma once

#include "profile/profile.h"

#define SYSTEM_PROFILE "/proc/system_profile"

bool system_ring__exists(void);
/* Moves the ring's samples to @profile. */
int system_ring__drain(struct profile *profile, struct error *error);
int system_ring__reset(struct error *error);
