/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Decides which values of a function are captured, and where the engine finds them. */
#pragma once

#include "machine/elf/dwarf_file.h"
#include "record/launch/watch_request.h"

/*
 * Fills in the arguments and the result of @site, whose address is the file's own. @dwarf may be
 * closed. Returns whether it has the function's prototype.
 */
bool prototype__describe(struct engine_site *site, struct dwarf_file *dwarf, const char *raw_name,
			 const struct watch_request *request);
/* The same for a function of Go, which has an ABI of its own. */
void prototype__describe_go(struct engine_site *site, const struct watch_request *request);
