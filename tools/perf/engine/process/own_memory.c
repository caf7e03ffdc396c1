// SPDX-License-Identifier: GPL-2.0-or-later
#include "engine/process/own_memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include "engine/code/regions.h"
#include "engine/process/own_file.h"

/* The one that was opened last. */
static int memory_fd = NO_FD;

void own_memory__after_open(const struct thread *thread, uint64_t path, int fd)
{
	if (own_file__is_in_proc(thread, path, "mem"))
		memory_fd = fd;
}

void own_memory__before_close(int fd)
{
	if (fd == memory_fd)
		memory_fd = NO_FD;
}

static void treat_as_writable(struct thread *thread, uint64_t start, uint64_t size)
{
	lock__take(&engine.lock);
	for (uint64_t page = page_down(start); page < start + size; page += PAGE_SIZE)
		if (regions__find(page))
			regions__protect(thread, page, page + PAGE_SIZE, PROT_WRITE | PROT_EXEC);
	lock__release(&engine.lock);
}

void own_memory__after_call(struct thread *thread, long number, const uint64_t args[6], long size)
{
	if (memory_fd == NO_FD || (int)args[0] != memory_fd)
		return;
	if (number == SYS_pwrite64 || number == SYS_pwritev)
		treat_as_writable(thread, args[3], size);
	else if (number == SYS_write || number == SYS_writev)
		treat_as_writable(thread, system_call(SYS_lseek, memory_fd, 0, SEEK_CUR) - size,
				  size);
}
