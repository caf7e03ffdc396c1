// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/launch/private_output.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

int private_output__prepare(const char *path, struct error *error)
{
	struct stat status;

	if (!strcmp(path, "-") || stat(path, &status) || !S_ISREG(status.st_mode) ||
	    status.st_size || !(status.st_mode & (S_IRWXG | S_IRWXO)))
		return 0;
	/* Only the owner may change a mode. Another user's file is replaced by one of our own. */
	if (chmod(path, status.st_mode & S_IRWXU) && unlink(path))
		return error__from_errno(error, "%s: other users could read the recording there",
					 path);
	return 0;
}
