/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "cmd/script_request.h"

/* These groups fill a struct script_request. */
extern const struct option_spec script_options[], text_options[], selection_options[];
