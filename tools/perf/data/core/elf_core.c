// SPDX-License-Identifier: GPL-2.0-or-later
/* This does not use libelf, which refuses a core that is cut short. Its trace is still useful. */
#include "data/core/elf_core.h"

#include "base/interrupt.h"

#define MAX_NOTES (1 << 20) /* a core has a few for each thread */

static uint64_t padded(uint64_t size)
{
	return (size + 3) & ~3ULL;
}

struct note_walk {
	const struct source *source;
	uint64_t notes_left; /* until MAX_NOTES; any more are ignored */
	int (*visit)(const struct core_note *note, void *context);
	void *context;
};

static int visit_notes(const Elf64_Phdr *segment, void *context)
{
	struct note_walk *walk = context;
	const struct source *source = walk->source;
	uint64_t file_size = source->files.items[0].end;
	uint64_t at = min(segment->p_offset, file_size);
	uint64_t end = at + min(segment->p_filesz, file_size - at);
	Elf64_Nhdr header;

	if (segment->p_type != PT_NOTE)
		return 0;
	while (walk->notes_left && at + sizeof(header) <= end &&
	       !source__read(source, at, &header, sizeof(header))) {
		struct core_note note = { .type = header.n_type };
		int stop;

		at += sizeof(header);
		note.position = at + padded(header.n_namesz);
		if (note.position > end)
			break;
		note.size = min(header.n_descsz, end - note.position);
		if (header.n_namesz < sizeof(note.owner)) {
			int err = source__read(source, at, note.owner, header.n_namesz);

			if (err)
				return err;
		}
		stop = walk->visit(&note, walk->context);
		if (stop)
			return stop;
		at = note.position + padded(header.n_descsz);
		walk->notes_left--;
	}
	return 0;
}

/* A count that does not fit the ELF header is kept in the first section header. */
static uint32_t count_segments(const struct source *source, const Elf64_Ehdr *elf)
{
	Elf64_Shdr overflow;

	if (elf->e_phnum != PN_XNUM)
		return elf->e_phnum;
	if (source__read(source, elf->e_shoff, &overflow, sizeof(overflow)))
		return 0;
	return overflow.sh_info;
}

int elf_core__for_each_segment(const struct source *source,
			       int (*visit)(const Elf64_Phdr *segment, void *context),
			       void *context)
{
	Elf64_Phdr segment;
	Elf64_Ehdr elf;
	uint32_t count;
	int stop = 0;

	if (source__read(source, 0, &elf, sizeof(elf)) || elf.e_ident[EI_CLASS] != ELFCLASS64 ||
	    elf.e_ident[EI_DATA] != ELFDATA2LSB || elf.e_type != ET_CORE)
		return -ENOEXEC;
	count = count_segments(source, &elf);
	for (uint32_t i = 0; !stop && i < count; i++) {
		if (interrupted())
			return -EINTR;
		if (source__read(source, elf.e_phoff + i * sizeof(segment), &segment,
				 sizeof(segment)))
			break;
		stop = visit(&segment, context);
	}
	return stop;
}

static int extends_past_end(const Elf64_Phdr *segment, void *context)
{
	const uint64_t *size = context;

	return segment->p_filesz > *size - min(segment->p_offset, *size);
}

bool elf_core__is_cut(const struct source *source)
{
	uint64_t size = source->files.items[0].end, count;
	Elf64_Ehdr elf;

	if (source__read(source, 0, &elf, sizeof(elf)))
		return true;
	count = count_segments(source, &elf);
	if (elf.e_phnum == PN_XNUM && !count)
		return true;
	return count * sizeof(Elf64_Phdr) > size - min(elf.e_phoff, size) ||
	       elf_core__for_each_segment(source, extends_past_end, &size) > 0;
}

int elf_core__for_each_note(const struct source *source,
			    int (*visit)(const struct core_note *note, void *context),
			    void *context)
{
	struct note_walk walk = { source, MAX_NOTES, visit, context };

	return elf_core__for_each_segment(source, visit_notes, &walk);
}
