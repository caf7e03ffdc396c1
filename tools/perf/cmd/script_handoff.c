// SPDX-License-Identifier: GPL-2.0-or-later
#include "cmd/script_request.h"

#include <limits.h>
#include <unistd.h>

#include "base/install.h"

static int hand_over(const struct script_request *request, char *path, struct error *error)
{
	if (access(path, F_OK))
		return error__set(
			error, -ENOENT,
			"%s: this perf-db was built without Python; install python3-dev and build again",
			request->script.name ?: "scripts");
	request->argv[0] = path;
	execv(path, request->argv);
	return error__from_errno(error, "%s", path);
}

int script_request__run(struct script_request *request)
{
	struct error *error = &request->input.error;
	char path[PATH_MAX];
	int err = install__path(path, sizeof(path), "perf-db-python");

	return command__fail(error, err ?: hand_over(request, path, error));
}
