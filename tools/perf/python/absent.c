// SPDX-License-Identifier: GPL-2.0-or-later
/* Takes the place of this folder in a build without Python. */
#include "python/script.h"

int script__start(struct script **started, const struct script_options *options,
		  struct error *error)
{
	*started = NULL;
	return error__set(
		error, -ENOTSUP,
		"%s: this perf-db was built without Python; install python3-dev and build again",
		options->name);
}

bool script__exports(const struct script *script __attribute__((unused)))
{
	return false;
}

int script__run(struct script *script __attribute__((unused)),
		struct session *session __attribute__((unused)))
{
	return -ENOTSUP;
}

int script__stop(struct script *script __attribute__((unused)), int code,
		 int *exit_status __attribute__((unused)))
{
	return code;
}
