// SPDX-License-Identifier: GPL-2.0-or-later
#include "engine/process/names.h"

#include "engine/core/log.h"
#include "engine/core/user.h"

static void post_name(struct thread *thread, int tid, uint64_t address, size_t size)
{
	struct engine_message message = { .type = ENGINE_NAME, .number = tid };
	char name[THREAD_NAME_SIZE];

	user__read_string(name, address, min(size + 1, sizeof(name)));
	message.payload_size = strlen(name);
	log__post(thread, message, name);
}

void names__after_prctl(struct thread *thread, uint64_t name)
{
	post_name(thread, thread->tid, name, THREAD_NAME_SIZE);
}

/* The thread that the last folder of a path in /proc stands for, if the file is "comm"; or 0. */
static int parse_comm_path(const struct thread *thread, const char *rest)
{
	int tid = thread->process->pid;

	if (text__equal(rest, "thread-self/comm"))
		return thread->tid;
	if (text__after(rest, "self/"))
		rest += strlen("self");
	else if (text__take_number(&rest) != tid)
		return 0;
	if (text__after(rest, "/task/")) {
		rest += strlen("/task/");
		tid = text__take_number(&rest);
	}
	return text__equal(rest, "/comm") ? tid : 0;
}

void names__after_open(struct thread *thread, uint64_t path, int fd)
{
	char text[64];
	const char *rest;
	int tid;

	user__read_string(text, path, sizeof(text));
	rest = text__after(text, "/proc/");
	tid = rest ? parse_comm_path(thread, rest) : 0;
	if (tid) {
		thread->name_fd = fd;
		thread->name_tid = tid;
	}
}

void names__after_write(struct thread *thread, int fd, uint64_t bytes, size_t size)
{
	if (fd == thread->name_fd)
		post_name(thread, thread->name_tid, bytes, size);
}
