// SPDX-License-Identifier: GPL-2.0-or-later
#include "data/core/core.h"

#include <inttypes.h>
#include <string.h>

#include "abi/notes.h"
#include "base/interrupt.h"
#include "data/core/kernel_core.h"

#define MAX_NOTES (1 << 20) /* a few for each thread */

/* libelf would do, but it refuses a core that is cut short, which is when the trace matters. */

static uint64_t padded(uint64_t size)
{
	return (size + 3) & ~3ULL;
}

struct note_walk {
	const struct source *source;
	uint64_t notes_left;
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
	int result = 0;

	if (segment->p_type != PT_NOTE)
		return 0;
	while (!result && walk->notes_left && at + sizeof(header) <= end &&
	       !source__read(source, at, &header, sizeof(header))) {
		struct core_note note = { .type = header.n_type };

		at += sizeof(header);
		note.position = at + padded(header.n_namesz);
		if (note.position > end)
			break;
		note.size = min(header.n_descsz, end - note.position);
		if (header.n_namesz < sizeof(note.owner))
			result = source__read(source, at, note.owner, header.n_namesz);
		result = result ?: walk->visit(&note, walk->context);
		at = note.position + padded(header.n_descsz);
		walk->notes_left--;
	}
	return result;
}

static uint32_t count_segments(const struct source *source, const Elf64_Ehdr *elf)
{
	Elf64_Shdr overflow;

	if (elf->e_phnum != PN_XNUM)
		return elf->e_phnum;
	return source__read(source, elf->e_shoff, &overflow, sizeof(overflow)) ? 0 :
										 overflow.sh_info;
}

int core__for_each_segment(const struct source *source,
			   int (*visit)(const Elf64_Phdr *segment, void *context), void *context)
{
	Elf64_Phdr segment;
	Elf64_Ehdr elf;
	uint32_t count;
	int result = 0;

	if (source__read(source, 0, &elf, sizeof(elf)) || elf.e_ident[EI_CLASS] != ELFCLASS64 ||
	    elf.e_ident[EI_DATA] != ELFDATA2LSB || elf.e_type != ET_CORE)
		return -ENOEXEC;
	count = count_segments(source, &elf);
	for (uint32_t i = 0; !result && i < count; i++) {
		if (interrupted())
			return -EINTR;
		if (source__read(source, elf.e_phoff + i * sizeof(segment), &segment,
				 sizeof(segment)))
			break;
		result = visit(&segment, context);
	}
	return result;
}

int core__for_each_note(const struct source *source,
			int (*visit)(const struct core_note *note, void *context), void *context)
{
	struct note_walk walk = { source, MAX_NOTES, visit, context };

	return core__for_each_segment(source, visit_notes, &walk);
}

static int narrow_to_recording(const struct core_note *note, void *context)
{
	struct source_file *file = context;

	if (note->type != CORE_NOTE_RECORDING || strcmp(note->owner, CORE_NOTE_OWNER) != 0)
		return 0;
	file->start = note->position;
	file->end = note->position + note->size;
	return 1;
}

static int passes_end(const Elf64_Phdr *segment, void *context)
{
	const struct source_file *file = context;

	return segment->p_filesz > file->end - min(segment->p_offset, file->end);
}

int core__find_recording(struct source *source, struct error *error)
{
	int found = core__for_each_note(source, narrow_to_recording, source->files.items);

	if (found == -ENOEXEC)
		return error__set(error, found,
				  "%s: an ELF file, but neither a recording nor a 64-bit core file",
				  source->path);
	if (found < 0)
		return error__set(error, found, "%s: %s", source->path, strerror(-found));
	found = found ?: kernel_core__convert(source, error);
	if (!found && core__for_each_segment(source, passes_end, source->files.items) > 0)
		return error__set(error, -ENODATA,
				  "%s: this core file is cut short at offset %" PRIu64
				  ", before any trace",
				  source->path, source->files.items[0].end);
	if (!found)
		return error__set(error, -ENODATA,
				  "%s: this core file holds no trace; to make one that does, run "
				  "\"perf-db record --last N --core FILE -- COMMAND\"",
				  source->path);
	return min(found, 0);
}
