// SPDX-License-Identifier: GPL-2.0-or-later
#include "engine/process/own_file.h"

#include <fcntl.h>

#include "engine/core/user.h"

#define PROC_PATH_MAX 48

void own_file__note(int fd)
{
	char link[PROC_PATH_MAX];

	text__append_number(text__append(link, "/proc/self/fd/"), fd);
	system_call(SYS_readlinkat, AT_FDCWD, link, engine.program_path,
		    sizeof(engine.program_path) - 1);
}

bool own_file__is_in_proc(const struct thread *thread, uint64_t path, const char *name)
{
	char text[PROC_PATH_MAX];
	const char *rest, *after_self;

	if (!path || !user__read_string(text, path, sizeof(text)))
		return false;
	rest = text__after(text, "/proc/");
	if (!rest)
		return false;
	after_self = text__after(rest, "self") ?: text__after(rest, "thread-self");
	if (after_self)
		rest = after_self;
	else if (text__take_number(&rest) != thread->process->pid)
		return false;
	return *rest == '/' && text__equal(rest + 1, name);
}

bool own_file__is_named(const struct thread *thread, uint64_t path)
{
	return engine.program_path[0] && own_file__is_in_proc(thread, path, "exe");
}

long own_file__read_link(uint64_t buffer, int size)
{
	size_t length = min(strlen(engine.program_path), (size_t)size);

	if (size <= 0)
		return -EINVAL;
	return user__write(buffer, engine.program_path, length) ? (long)length : -EFAULT;
}
