// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/jit_dump_file.h"

#include <string.h>

#include "base/text.h"

bool jit_dump_file__is_named(const char *path)
{
	const char *pid = text__after(basename(path), "jit-");
	size_t digits = pid ? strspn(pid, "0123456789") : 0;

	return digits && !strcmp(pid + digits, ".dump");
}
