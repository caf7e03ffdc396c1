// SPDX-License-Identifier: GPL-2.0-or-later
#include "engine/process/mappings.h"

#include <elf.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/shm.h>

#include "engine/code/regions.h"
#include "engine/core/switch.h"

/* The kernel keeps at least this much free below the top of the first stack. */
#define STACK_GAP (128UL << 20)

static bool is_elf_file(int fd)
{
	char magic[SELFMAG] = "";

	system_call(SYS_pread64, fd, magic, sizeof(magic), 0);
	return !memcmp(magic, ELFMAG, SELFMAG);
}

static void after_mmap(struct thread *thread, uint64_t start, const uint64_t args[6])
{
	struct engine_mapping mapping = { start, page_up(args[1]), args[5], args[2] };
	int flags = args[3], fd = flags & MAP_ANONYMOUS ? NO_FD : (int)args[4];
	bool is_constant = !(mapping.prot & PROT_WRITE) && (flags & MAP_TYPE) == MAP_PRIVATE &&
			   fd != NO_FD && is_elf_file(fd);

	if (mapping.prot & PROT_EXEC)
		regions__add(thread, mapping, is_constant ? CODE_FROM_FILE : CODE_GENERATED, fd);
	else
		regions__remove(thread, start, start + mapping.size);
}

static void after_mprotect(struct thread *thread, const uint64_t args[6])
{
	uint64_t start = args[0], end = start + page_up(args[1]);
	struct rlimit stack = { 0 };

	if (args[2] & PROT_GROWSDOWN) {
		system_call(SYS_prlimit64, 0, RLIMIT_STACK, NULL, &stack);
		start -= page_down(min(stack.rlim_cur, STACK_GAP / 2));
	}
	if (start < end)
		regions__protect(thread, start, end, args[2] & ~PROT_GROWSDOWN);
}

static void add_generated(struct thread *thread, uint64_t start, uint64_t size)
{
	regions__add(thread, (struct engine_mapping){ start, size, 0, PROT_READ | PROT_EXEC },
		     CODE_GENERATED, NO_FD);
}

static void after_mremap(struct thread *thread, uint64_t start, const uint64_t args[6])
{
	bool was_code = regions__find(args[0]);

	if (!(args[3] & MREMAP_DONTUNMAP))
		regions__remove(thread, args[0], args[0] + page_up(args[1]));
	if (was_code)
		add_generated(thread, start, page_up(args[2]));
	else
		regions__remove(thread, start, start + page_up(args[2]));
}

static void after_shmat(struct thread *thread, uint64_t start, const uint64_t args[6])
{
	struct shmid_ds segment = { 0 };

	if (!system_call(SYS_shmctl, args[0], IPC_STAT, &segment))
		add_generated(thread, start, page_up(segment.shm_segsz));
}

static bool has_code(uint64_t start, uint64_t size)
{
	return regions__overlap(start, start + max(page_up(size), PAGE_SIZE));
}

static bool concerns_code(long number, const uint64_t args[6])
{
	switch (number) {
	case SYS_mmap:
		return args[2] & PROT_EXEC || (args[3] & MAP_FIXED && has_code(args[0], args[1]));
	case SYS_munmap:
		return has_code(args[0], args[1]);
	case SYS_mremap:
		return has_code(args[0], args[1]) ||
		       (args[3] & MREMAP_FIXED && has_code(args[4], args[2]));
	case SYS_shmat:
		return args[2] & SHM_EXEC;
	default:
		return args[2] & PROT_EXEC || has_code(args[0], args[1]);
	}
}

static void after_call(struct thread *thread, long number, const uint64_t args[6], uint64_t result)
{
	switch (number) {
	case SYS_mmap:
		after_mmap(thread, result, args);
		break;
	case SYS_munmap:
		regions__remove(thread, args[0], args[0] + page_up(args[1]));
		break;
	case SYS_mremap:
		after_mremap(thread, result, args);
		break;
	case SYS_shmat:
		after_shmat(thread, result, args);
		break;
	default:
		after_mprotect(thread, args);
	}
}

/* With the lock held throughout, no thread translates from memory that differs from its region. */
long mappings__call(struct thread *thread, long number, const uint64_t args[6])
{
	long result;

	lock__take(&engine.lock);
	if (!concerns_code(number, args)) {
		lock__release(&engine.lock);
		return interruptible_call(thread, number, args);
	}
	result = system_call(number, args[0], args[1], args[2], args[3], args[4], args[5]);
	if (!is_error(result))
		after_call(thread, number, args, result);
	lock__release(&engine.lock);
	return result;
}
