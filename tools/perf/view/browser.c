// SPDX-License-Identifier: GPL-2.0-or-later
#include "view/browser.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"

static const char *setting(const char *name)
{
	const char *value = getenv(name);

	return value && *value ? value : NULL;
}

void browser__open(const char *address)
{
	const char *chosen = setting("BROWSER");
	char *argv[] = { (char *)(chosen ?: "xdg-open"), (char *)address, NULL };
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	pid_t pid;
	int cause;

	/* With no desktop, xdg-open would start a text browser, which cannot show the page. */
	if (!chosen && !setting("DISPLAY") && !setting("WAYLAND_DISPLAY"))
		return;
	posix_spawn_file_actions_init(&actions);
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		posix_spawn_file_actions_addopen(&actions, fd, "/dev/null", O_RDWR, 0);
	/* In a session of its own, so that the Ctrl-C that stops us leaves it open. */
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
	cause = posix_spawnp(&pid, argv[0], &actions, &attributes, argv, environ);
	if (cause && chosen)
		warning("$BROWSER: %s: %s", chosen, strerror(cause));
	posix_spawnattr_destroy(&attributes);
	posix_spawn_file_actions_destroy(&actions);
}
