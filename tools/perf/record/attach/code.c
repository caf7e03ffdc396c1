// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/attach/code.h"

#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/io.h"
#include "base/text.h"

/* Bits of an entry of /proc/PID/pagemap. */
#define PAGE_IS_FILES (1ULL << 61)
#define PAGE_IS_SWAPPED (1ULL << 62)
#define PAGE_IS_PRESENT (1ULL << 63)

struct reader {
	struct target_code *code;
	pid_t pid;
	int pagemap;
};

/* A page that was written to is a private copy, and may differ from the file. */
static bool has_written_pages(int pagemap, const struct proc_mapping *mapping)
{
	uint64_t entries[512], end = (mapping->start + mapping->size) / PAGE_SIZE;

	for (uint64_t page = mapping->start / PAGE_SIZE; page < end; page += ARRAY_SIZE(entries)) {
		size_t count = min(end - page, ARRAY_SIZE(entries));

		if (io__read_all_at(pagemap, entries, count * sizeof(*entries),
				    page * sizeof(*entries)))
			return false;
		for (size_t i = 0; i < count; i++)
			if (entries[i] & (PAGE_IS_PRESENT | PAGE_IS_SWAPPED) &&
			    !(entries[i] & PAGE_IS_FILES))
				return true;
	}
	return false;
}

static bool has_section(Elf *elf, const char *wanted)
{
	size_t names;

	if (elf_getshdrstrndx(elf, &names))
		return false;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		GElf_Shdr header;
		const char *name = gelf_getshdr(section, &header) && header.sh_size ?
					   elf_strptr(elf, names, header.sh_name) :
					   NULL;

		if (name && !strcmp(name, wanted))
			return true;
	}
	return false;
}

static enum engine_code_source examine_file(const struct reader *reader,
					    const struct proc_mapping *mapping, int fd)
{
	Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
	bool is_elf = elf_kind(elf) == ELF_K_ELF;

	reader->code->has_rseq_sections |= is_elf && has_section(elf, "__rseq_cs");
	elf_end(elf);
	if (!is_elf || mapping->is_shared || mapping->prot & PROT_WRITE ||
	    has_written_pages(reader->pagemap, mapping))
		return CODE_GENERATED;
	return CODE_FROM_FILE;
}

static int take_mapping(void *context, const struct proc_mapping *mapping)
{
	const struct reader *reader = context;
	struct code_mapping added = {
		.attached = { { mapping->start, mapping->size, mapping->offset, mapping->prot },
			      CODE_GENERATED },
	};

	reader->code->has_engine |= !!text__after(mapping->name, "/memfd:" LOG_FILE_NAME);
	if (!(mapping->prot & PROT_EXEC) || !strcmp(mapping->name, "[vsyscall]"))
		return 0;
	if (vector__reserve(&reader->code->mappings, reader->code->mappings.count + 1))
		return -ENOMEM;
	added.fd = max(proc__open_mapped_file(reader->pid, mapping), -1);
	if (added.fd >= 0)
		added.attached.source = examine_file(reader, mapping, added.fd);
	else if (!strcmp(mapping->name, "[vdso]"))
		added.attached.source = CODE_FROM_VDSO;
	return vector__push(&reader->code->mappings, added);
}

int target_code__read(struct target_code *code, const struct target *target)
{
	struct reader reader = { code, target->pid, proc__open(target->pid, "pagemap", O_RDONLY) };
	int err;

	elf_version(EV_CURRENT);
	err = proc__read_maps(target->pid, take_mapping, &reader);
	if (reader.pagemap >= 0)
		close(reader.pagemap);
	return err;
}

void target_code__free(struct target_code *code)
{
	vector__for_each(mapping, &code->mappings)
		if (mapping->fd >= 0)
			close(mapping->fd);
	vector__free(&code->mappings);
}

const struct code_mapping *target_code__find(const struct target_code *code, uint64_t address)
{
	vector__for_each(item, &code->mappings)
		if (address - item->attached.mapping.start < item->attached.mapping.size)
			return item;
	return NULL;
}

uint64_t target_code__find_syscall(const struct target_code *code, const struct target *target)
{
	char page[PAGE_SIZE];

	/* The vdso and the dynamic linker come last, and both have some. */
	for (size_t i = code->mappings.count; i--;) {
		const struct attached_mapping *attached = &code->mappings.items[i].attached;
		uint64_t at = attached->mapping.start, end = at + attached->mapping.size;

		for (; attached->source != CODE_GENERATED && at < end; at += sizeof(page)) {
			const char *found = target__read(target, at, page, sizeof(page)) ?
						    NULL :
						    memmem(page, sizeof(page), SYSCALL_INSTRUCTION,
							   SYSCALL_INSTRUCTION_SIZE);

			if (found)
				return at + (found - page);
		}
	}
	return 0;
}
