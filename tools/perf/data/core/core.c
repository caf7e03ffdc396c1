// SPDX-License-Identifier: GPL-2.0-or-later
#include "data/core/core.h"

#include <inttypes.h>
#include <string.h>

#include "abi/notes.h"
#include "data/core/elf_core.h"
#include "data/core/kernel_core.h"

static int narrow_to_recording(const struct core_note *note, void *context)
{
	struct source_file *file = context;

	if (note->type != CORE_NOTE_RECORDING || strcmp(note->owner, CORE_NOTE_OWNER) != 0)
		return 0;
	file->start = note->position;
	file->end = note->position + note->size;
	return 1;
}

int core__find_recording(struct source *source, struct error *error)
{
	int found = elf_core__for_each_note(source, narrow_to_recording, source->files.items);

	if (found == -ENOEXEC && source->files.items[0].end < sizeof(Elf64_Ehdr))
		return error__set(error, found, "%s: cut short within its ELF header",
				  source->path);
	if (found == -ENOEXEC)
		return error__set(error, found,
				  "%s: an ELF file, but neither a recording nor a 64-bit core file",
				  source->path);
	if (found < 0)
		return error__set(error, found, "%s: %s", source->path, strerror(-found));
	if (found)
		return 0;
	found = kernel_core__convert(source, error);
	if (found)
		return min(found, 0);
	if (elf_core__is_cut(source))
		return error__set(error, -ENODATA,
				  "%s: this core file is cut short at offset %" PRIu64
				  ", before any trace",
				  source->path, source->files.items[0].end);
	return error__set(error, -ENODATA,
			  "%s: this core file holds no trace; to make one that does, run "
			  "\"perf-db record --last N --core FILE -- COMMAND\"",
			  source->path);
}
