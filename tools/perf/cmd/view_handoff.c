// SPDX-License-Identifier: GPL-2.0-or-later
#include <unistd.h>

#include "base/install.h"
#include "cmd/view_request.h"

int view_request__run(struct view_request *request)
{
	struct error error = {};
	char path[PATH_MAX];
	int err = install__path(path, sizeof(path), "perf-db-view");

	if (err)
		return command__fail(&error, err);
	request->argv[0] = path;
	execv(path, request->argv);
	return command__fail(&error, error__from_errno(&error, "%s", path));
}
