// SPDX-License-Identifier: GPL-2.0-or-later
#include "cmd/script.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/install.h"

static int hand_over(const struct script_request *request, char *path, struct error *error)
{
	char **argv;
	int err;

	if (access(path, F_OK))
		return error__set(
			error, -ENOENT,
			"%s: this perf-db was built without Python; install python3-dev and build again",
			request->script.name);
	argv = calloc(request->argc + 2, sizeof(*argv));
	if (!argv)
		return -ENOMEM;
	argv[0] = path;
	memcpy(argv + 1, request->argv, request->argc * sizeof(*argv));
	execv(path, argv);
	err = error__from_errno(error, "%s", path);
	free(argv);
	return err;
}

int script_request__run(struct script_request *request)
{
	struct error *error = &request->input.error;
	char path[PATH_MAX];
	int err = install__path(path, sizeof(path), "perf-db-python");

	return command__fail(error, err ?: hand_over(request, path, error));
}
