// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/launch/program.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/io.h"

static int check_executable(const char *path)
{
	struct stat status;

	if (stat(path, &status) || access(path, X_OK))
		return -errno;
	if (!S_ISREG(status.st_mode))
		return S_ISDIR(status.st_mode) ? -EISDIR : -EACCES;
	return 0;
}

int program__find(char path[PATH_MAX], const char *name, struct error *error)
{
	const char *folders = getenv("PATH") ?: "/bin:/usr/bin";
	int err = -ENOENT;

	if (strchr(name, '/')) {
		snprintf(path, PATH_MAX, "%s", name);
		err = check_executable(name);
		return err ? error__set(error, err, "%s: %s", name, strerror(-err)) : 0;
	}
	do {
		int length = strcspn(folders, ":"), found;

		/* An empty entry means the current folder. */
		if (length)
			snprintf(path, PATH_MAX, "%.*s/%s", length, folders, name);
		else
			snprintf(path, PATH_MAX, "./%s", name);
		found = check_executable(path);
		if (!found)
			return 0;
		if (found == -EACCES)
			err = found;
		folders += length;
	} while (*folders++);
	return error__set(error, err, "%s: %s", name,
			  err == -ENOENT ? "command not found" : strerror(-err));
}

const char *obstacle__describe(enum engine_obstacle obstacle)
{
	switch (obstacle) {
	case OBSTACLE_PRIVILEGED:
		return "it is setuid, setgid or has capabilities, which the software engine would lose";
	case OBSTACLE_FOREIGN:
		return "it is a 32-bit or foreign program, and the software engine runs only x86-64";
	case OBSTACLE_UNREADABLE:
		return "the software engine is not allowed to read it";
	case OBSTACLE_ATTACHED:
		return "the software engine could not be attached to it";
	case OBSTACLE_SECCOMP:
		return "its seccomp filter could deny a system call that the software engine needs";
	case OBSTACLE_DEBUGGER:
		return "it is started by a debugger, whose breakpoints would not work";
	case OBSTACLE_INSTRUCTION:
		return "it uses a far branch, the trap flag, alignment checks, int $0x80, or an "
		       "instruction that the software engine does not know";
	case OBSTACLE_SYSTEM_CALL:
		return "it turns off something that the software engine needs";
	case OBSTACLE_RESOURCES:
		return "it has no memory or descriptor left for the software engine";
	default:
		return "the software engine cannot run it";
	}
}

/* Also reads the file's first bytes into @start. */
static enum engine_obstacle find_obstacle(const char *path, char start[SCRIPT_LINE_MAX + 1])
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	struct stat status;

	if (fd >= 0) {
		io__read(fd, start, SCRIPT_LINE_MAX);
		close(fd);
	}
	if ((!stat(path, &status) && status.st_mode & (S_ISUID | S_ISGID)) ||
	    getxattr(path, "security.capability", NULL, 0) > 0)
		return OBSTACLE_PRIVILEGED;
	if (fd < 0)
		return OBSTACLE_UNREADABLE;
	return engine__is_foreign_elf((unsigned char *)start) ? OBSTACLE_FOREIGN : OBSTACLE_NONE;
}

int program__check(const char *path, struct error *error)
{
	char interpreter[SCRIPT_LINE_MAX + 1];
	const char *current = path;

	for (int depth = 0; depth <= SCRIPT_DEPTH_MAX; depth++) {
		char start[SCRIPT_LINE_MAX + 1] = "";
		enum engine_obstacle obstacle = find_obstacle(current, start);
		int err;

		if (obstacle)
			return error__set(error, -ENOEXEC, "cannot trace %s: %s", current,
					  obstacle__describe(obstacle));
		start[strcspn(start, "\n")] = '\0';
		if (sscanf(start, "#! %256s", interpreter) != 1)
			break;
		current = interpreter;
		err = check_executable(current);
		if (err)
			return error__set(error, err, "%s: its interpreter %s: %s", path, current,
					  strerror(-err));
	}
	return 0;
}
