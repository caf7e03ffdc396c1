// SPDX-License-Identifier: GPL-2.0-or-later
#include "engine/process/descriptors.h"

#include "engine/core/recorder.h"
#include "engine/core/switch.h"
#include "engine/process/own_memory.h"

static long close_around(unsigned int socket, unsigned int first, unsigned int last, long flags)
{
	long result = 0;

	if (first < socket)
		result = system_call(SYS_close_range, first, socket - 1, flags);
	if (!result && socket < last)
		result = system_call(SYS_close_range, socket + 1, last, flags);
	return result;
}

long descriptors__call(struct thread *thread, long number, const uint64_t args[6])
{
	unsigned int socket = thread->process->socket, first = args[0], second = args[1];

	if (number == SYS_close_range && first <= socket && socket <= second)
		return close_around(socket, first, second, args[2]);
	if (number != SYS_close_range && first == socket)
		return -EBADF;
	if ((number == SYS_dup2 || number == SYS_dup3) && second == socket)
		recorder__move_socket(thread->process);
	if (number == SYS_close && (int)first == thread->name_fd)
		thread->name_fd = NO_FD;
	if (number == SYS_close)
		own_memory__before_close(first);
	return interruptible_call(thread, number, args);
}
