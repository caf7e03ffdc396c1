/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Parses --only, --trigger and --capture into a struct record_options. */
#pragma once

#include "cmd/options.h"

/* The option's tag is its enum site_role. */
int watch_options__take(const struct option_value *value);
