// SPDX-License-Identifier: GPL-2.0-or-later
#include "crash/core_stacks.h"

#include <sys/procfs.h>
#include <sys/user.h>

#include "machine/elf/elf_file.h"
#include "machine/unwinder.h"

/* More than a stack of the usual 8 MiB can hold. */
#define MAX_FRAMES (1 << 20)

static bool read_core(const void *core, uint64_t address, uint64_t *word)
{
	struct cursor bytes = elf_file__bytes_at(core, address);

	*word = cursor__u64(&bytes);
	return !bytes.overrun;
}

static int unwind(struct core_stack *stack, const struct elf_file *core,
		  const struct user_regs_struct *saved, const struct thread *process)
{
	struct unwinder unwinder = {
		.registers = { saved->rax, saved->rdx, saved->rcx, saved->rbx, saved->rsi,
			       saved->rdi, saved->rbp, saved->rsp, saved->r8, saved->r9, saved->r10,
			       saved->r11, saved->r12, saved->r13, saved->r14, saved->r15,
			       saved->rip },
		.read = read_core,
		.memory = core,
	};
	bool has_caller = true;

	while (has_caller && stack->frames.count < MAX_FRAMES) {
		struct core_frame frame = { .address = unwinder__address(&unwinder) };

		frame.at = thread__resolve(process, ADDRESS_USER, frame.address, NULL);
		has_caller = unwinder__step(&unwinder, frame.at);
		frame.is_signal_return = unwinder.state == UNWIND_AT_INTERRUPTED;
		if (vector__push(&stack->frames, frame))
			return -ENOMEM;
	}
	stack->is_complete = unwinder.state == UNWIND_COMPLETE;
	return 0;
}

static int add_thread(core_stacks *stacks, const struct elf_file *core, const void *note,
		      const struct thread *process)
{
	struct user_regs_struct registers;
	struct elf_prstatus status;

	memcpy(&status, note, sizeof(status));
	memcpy(&registers, status.pr_reg, sizeof(registers));
	if (vector__push(stacks, (struct core_stack){ .tid = status.pr_pid }))
		return -ENOMEM;
	return unwind(vector__last(stacks), core, &registers, process);
}

static int add_threads(core_stacks *stacks, const struct elf_file *core, const GElf_Phdr *segment,
		       const struct thread *process)
{
	Elf_Data *notes = elf_getdata_rawchunk(core->elf, segment->p_offset, segment->p_filesz,
					       ELF_T_NHDR);
	size_t at = 0, owner, contents;
	GElf_Nhdr note;
	int err = 0;

	while (!err && notes && (at = gelf_getnote(notes, at, &note, &owner, &contents)))
		if (note.n_type == NT_PRSTATUS && note.n_descsz == sizeof(struct elf_prstatus) &&
		    note.n_namesz == sizeof("CORE") &&
		    !memcmp((const char *)notes->d_buf + owner, "CORE", sizeof("CORE")))
			err = add_thread(stacks, core, (const char *)notes->d_buf + contents,
					 process);
	return err;
}

int core_stacks__read(core_stacks *stacks, const char *path, const struct thread *process)
{
	struct elf_file core = { 0 };
	GElf_Phdr segment;
	int err = 0;

	if (!elf_file__open(&core, path, &(struct build_id){ 0 }) &&
	    core.header.e_type == ET_CORE && core.header.e_machine == EM_X86_64)
		for (int i = 0; !err && gelf_getphdr(core.elf, i, &segment); i++)
			if (segment.p_type == PT_NOTE)
				err = add_threads(stacks, &core, &segment, process);
	elf_file__close(&core);
	return err;
}

void core_stacks__free(core_stacks *stacks)
{
	vector__for_each(stack, stacks)
		vector__free(&stack->frames);
	vector__free(stacks);
}
