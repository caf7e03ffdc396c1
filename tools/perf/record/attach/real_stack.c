// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/attach/real_stack.h"

#include <fcntl.h>

struct unwinding {
	const struct target_code *code;
	uint64_t *frames;
	size_t count;
};

/* The file's name may mean something else here, if the process is in a container. */
static int find_elf(Dwfl_Module *module, void **code, const char *name, Dwarf_Addr base,
		    char **file_name, Elf **elf)
{
	const struct target_code *known = *code;
	Dwarf_Addr end;

	dwfl_module_info(module, NULL, NULL, &end, NULL, NULL, NULL, NULL);
	vector__for_each(item, &known->mappings)
		if (item->fd >= 0 && item->attached.mapping.start - base < end - base)
			return fcntl(item->fd, F_DUPFD_CLOEXEC, 0);
	return dwfl_linux_proc_find_elf(module, code, name, base, file_name, elf);
}

/* The process is stopped, so there is no time to read or download a debug file. */
static int find_no_debug_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
			      const char *file_name, const char *link, GElf_Word crc, char **found)
{
	(void)module, (void)data, (void)name, (void)base;
	(void)file_name, (void)link, (void)crc, (void)found;
	return -1;
}

static const Dwfl_Callbacks callbacks = {
	.find_elf = find_elf,
	.find_debuginfo = find_no_debug_file,
};

static int give_code(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr start,
		     void *code)
{
	(void)module, (void)name, (void)start;
	*data = code;
	return DWARF_CB_OK;
}

void real_stacks__open(struct real_stacks *stacks, pid_t pid, const struct target_code *code)
{
	Dwfl *dwfl = dwfl_begin(&callbacks);

	*stacks = (struct real_stacks){ .code = code };
	if (dwfl && !dwfl_linux_proc_report(dwfl, pid) && !dwfl_report_end(dwfl, NULL, NULL) &&
	    !dwfl_getmodules(dwfl, give_code, (void *)code, 0) &&
	    !dwfl_linux_proc_attach(dwfl, pid, true))
		stacks->dwfl = dwfl;
	else
		dwfl_end(dwfl);
}

void real_stacks__close(struct real_stacks *stacks)
{
	dwfl_end(stacks->dwfl);
}

static int take_frame(Dwfl_Frame *frame, void *context)
{
	struct unwinding *unwinding = context;
	bool is_exact;
	Dwarf_Addr pc;

	/* Without call frame information, libdw follows what may not be a frame pointer. */
	if (!dwfl_frame_pc(frame, &pc, &is_exact) ||
	    !target_code__find(unwinding->code, pc - !is_exact))
		return DWARF_CB_ABORT;
	unwinding->frames[unwinding->count++] = pc | (is_exact ? OPEN_CALL_IS_EXACT : 0);
	return unwinding->count < OPEN_CALLS_MAX ? DWARF_CB_OK : DWARF_CB_ABORT;
}

size_t real_stacks__unwind(const struct real_stacks *stacks, pid_t tid,
			   uint64_t frames[OPEN_CALLS_MAX])
{
	struct unwinding unwinding = { stacks->code, frames, 0 };

	if (stacks->dwfl)
		dwfl_getthread_frames(stacks->dwfl, tid, take_frame, &unwinding);
	return unwinding.count;
}
