// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/install.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

int install__path(char *path, size_t size, const char *name)
{
	char self[PATH_MAX] = "";

	if (readlink("/proc/self/exe", self, sizeof(self) - 1) < 0)
		return -errno;
	if ((size_t)snprintf(path, size, "%s/%s", dirname(self), name) >= size)
		return -ENAMETOOLONG;
	return 0;
}
