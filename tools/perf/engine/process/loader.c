// SPDX-License-Identifier: GPL-2.0-or-later
#include "engine/process/loader.h"

#include <fcntl.h>
#include <linux/prctl.h>
#include <sys/mman.h>

#include "engine/code/regions.h"
#include "engine/process/mappings.h"

#define INITIAL_FLAGS 0x202

#define for_each_segment(segment, elf)                    \
	for (const Elf64_Phdr *segment = (elf)->segments; \
	     segment < (elf)->segments + (elf)->header.e_phnum; segment++)

struct initial_stack initial_stack__parse(uint64_t *start)
{
	struct initial_stack stack = { .start = start, .argv = (char **)(start + 1) };
	char **variable = stack.environment = stack.argv + start[0] + 1;

	while (*variable)
		variable++;
	stack.auxv = (uint64_t *)(variable + 1);
	return stack;
}

static size_t auxv_size(const uint64_t *auxv)
{
	size_t words = 0;

	while (auxv[words] != AT_NULL)
		words += 2;
	return (words + 2) * sizeof(*auxv);
}

void initial_stack__drop_last_variable(struct initial_stack *stack)
{
	stack->auxv[-2] = 0;
	memmove(stack->auxv - 1, stack->auxv, auxv_size(stack->auxv));
	stack->auxv--;
}

static uint64_t *find_in_auxv(uint64_t *auxv, uint64_t type)
{
	for (; auxv[0] != AT_NULL; auxv += 2)
		if (auxv[0] == type)
			return &auxv[1];
	return NULL;
}

static void set_in_auxv(uint64_t *auxv, uint64_t type, uint64_t value)
{
	uint64_t *place = find_in_auxv(auxv, type);

	if (place)
		*place = value;
}

static int protection_of(const Elf64_Phdr *segment)
{
	return (segment->p_flags & PF_R ? PROT_READ : 0) |
	       (segment->p_flags & PF_W ? PROT_WRITE : 0) |
	       (segment->p_flags & PF_X ? PROT_EXEC : 0);
}

static bool map_segment(const struct image *image, const Elf64_Phdr *segment)
{
	uint64_t address = image->bias + segment->p_vaddr, start = page_down(address);
	uint64_t file_end = address + segment->p_filesz, end = page_up(address + segment->p_memsz);
	int prot = protection_of(segment);

	if (segment->p_filesz) {
		if (is_error(system_call(SYS_mmap, start, file_end - start, prot,
					 MAP_PRIVATE | MAP_FIXED, image->elf.fd,
					 segment->p_offset - (address - start))))
			return false;
		start = page_up(file_end);
		if (segment->p_memsz > segment->p_filesz && prot & PROT_WRITE)
			memset((void *)file_end, 0, start - file_end);
	}
	return start >= end ||
	       !is_error(system_call(SYS_mmap, start, end - start, prot | PROT_WRITE,
				     MAP_PRIVATE | MAP_FIXED | MAP_ANONYMOUS, NO_FD, 0));
}

/* A movable program lands among the libraries, where the cache can reach its data. */
static bool reserve(struct image *image)
{
	uint64_t low = UINT64_MAX, high = 0, alignment = PAGE_SIZE, slack;
	bool is_fixed = image->elf.header.e_type == ET_EXEC;
	long start;

	for_each_segment(segment, &image->elf) {
		if (segment->p_type != PT_LOAD)
			continue;
		low = min(low, page_down(segment->p_vaddr));
		high = max(high, page_up(segment->p_vaddr + segment->p_memsz));
		if (!is_fixed && !(segment->p_align & (segment->p_align - 1)))
			alignment = max(alignment, segment->p_align);
	}
	slack = alignment - PAGE_SIZE;
	start = system_call(SYS_mmap, is_fixed ? low : 0, high - low + slack, PROT_NONE,
			    MAP_PRIVATE | MAP_ANONYMOUS | (is_fixed ? MAP_FIXED_NOREPLACE : 0),
			    NO_FD, 0);
	if (is_error(start))
		return false;
	/* No other thread can take the space, and the gaps between segments stay unmapped. */
	system_call(SYS_munmap, start, high - low + slack);
	image->start = (start + slack) & -alignment;
	image->end = image->start + (high - low);
	image->bias = image->start - low;
	return true;
}

static bool map_image(struct image *image)
{
	if (!elf_file__read(&image->elf) || !reserve(image))
		return false;
	for_each_segment(segment, &image->elf)
		if (segment->p_type == PT_LOAD && !map_segment(image, segment))
			return false;
	return true;
}

bool loader__map(struct loader *loader, int fd)
{
	char path[PATH_MAX];

	loader->program.elf.fd = fd;
	loader->linker.elf.fd = NO_FD;
	if (!map_image(&loader->program) || !elf_file__read_interpreter(&loader->program.elf, path))
		return false;
	if (!path[0])
		return true;
	loader->linker.elf.fd = system_call(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
	return map_image(&loader->linker);
}

static void announce_image(struct thread *thread, const struct image *image)
{
	for_each_segment(segment, &image->elf) {
		uint64_t address = image->bias + segment->p_vaddr, start = page_down(address);
		struct engine_mapping mapping = { start,
						  page_up(address + segment->p_memsz) - start,
						  page_down(segment->p_offset),
						  protection_of(segment) };

		if (segment->p_type == PT_LOAD && mapping.prot & PROT_EXEC && mapping.size)
			regions__add(thread, mapping,
				     mapping.prot & PROT_WRITE ? CODE_GENERATED : CODE_FROM_FILE,
				     image->elf.fd);
	}
	system_call(SYS_close, image->elf.fd);
}

static void announce_vdso(struct thread *thread, const Elf64_Ehdr *header)
{
	/* Its section headers come last. */
	uint64_t size = page_up(header->e_shoff + header->e_shnum * sizeof(Elf64_Shdr));

	regions__add(thread,
		     (struct engine_mapping){ (uint64_t)header, size, 0, PROT_READ | PROT_EXEC },
		     CODE_FROM_VDSO, NO_FD);
}

static uint64_t address_of_segment_table(const struct image *image)
{
	uint64_t offset = image->elf.header.e_phoff;

	for_each_segment(segment, &image->elf)
		if (segment->p_type == PT_LOAD && offset - segment->p_offset < segment->p_filesz)
			return image->bias + segment->p_vaddr + (offset - segment->p_offset);
	return image->bias;
}

/* For /proc/PID/environ, auxv and stat. Not every kernel allows it, and nothing depends on it. */
static void describe_to_kernel(const struct image *program, const struct initial_stack *stack,
			       const char *strings_end)
{
	const char *environment = stack->environment[0] ?: strings_end;
	bool is_fixed = program->elf.header.e_type == ET_EXEC;
	uint64_t heap = is_fixed ? program->end : (uint64_t)system_call(SYS_brk, 0);
	struct prctl_mm_map map = {
		.start_code = program->start,
		.end_code = program->end,
		.start_data = program->end,
		.end_data = program->end,
		.start_brk = heap,
		.brk = heap,
		.start_stack = (uint64_t)stack->start,
		.arg_start = (uint64_t)stack->argv[0],
		.arg_end = (uint64_t)environment,
		.env_start = (uint64_t)environment,
		.env_end = (uint64_t)strings_end,
		.auxv = (__u64 *)engine.auxv,
		.auxv_size = engine.auxv_size,
		.exe_fd = NO_FD,
	};

	system_call(SYS_prctl, PR_SET_MM, PR_SET_MM_MAP, &map, sizeof(map));
}

static void make_stack_executable(struct thread *thread, const char *top)
{
	uint64_t args[6] = { page_down((uint64_t)top), PAGE_SIZE,
			     PROT_READ | PROT_WRITE | PROT_EXEC | PROT_GROWSDOWN };

	mappings__call(thread, SYS_mprotect, args);
}

void loader__start(struct loader *loader, struct thread *thread, const struct initial_stack *stack,
		   const char *name, const char *strings_end)
{
	const struct image *program = &loader->program, *linker = &loader->linker;
	const struct image *first = linker->elf.fd == NO_FD ? program : linker;
	const uint64_t *vdso = find_in_auxv(stack->auxv, AT_SYSINFO_EHDR);

	set_in_auxv(stack->auxv, AT_PHDR, address_of_segment_table(program));
	set_in_auxv(stack->auxv, AT_PHNUM, program->elf.header.e_phnum);
	set_in_auxv(stack->auxv, AT_ENTRY, program->bias + program->elf.header.e_entry);
	set_in_auxv(stack->auxv, AT_BASE, first == linker ? linker->bias : 0);
	set_in_auxv(stack->auxv, AT_EXECFN, (uint64_t)name);
	engine.auxv_size = min(auxv_size(stack->auxv), sizeof(engine.auxv));
	memcpy(engine.auxv, stack->auxv, engine.auxv_size);
	describe_to_kernel(program, stack, strings_end);

	lock__take(&engine.lock);
	announce_image(thread, program);
	if (first == linker)
		announce_image(thread, linker);
	if (vdso && *vdso)
		announce_vdso(thread, (const Elf64_Ehdr *)*vdso);
	lock__release(&engine.lock);
	for_each_segment(segment, &program->elf)
		if (segment->p_type == PT_GNU_STACK && segment->p_flags & PF_X)
			make_stack_executable(thread, strings_end);

	thread->registers = (struct registers){ .rip = first->bias + first->elf.header.e_entry,
						.rflags = INITIAL_FLAGS };
	thread->registers.general[RSP] = (uint64_t)stack->start;
}
