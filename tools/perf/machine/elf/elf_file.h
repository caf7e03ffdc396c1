/* SPDX-License-Identifier: GPL-2.0-or-later */
/* An ELF file, mapped into memory. All zeros is a closed one. */
#pragma once

#include <gelf.h>

#include "base/build_id.h"
#include "base/cursor.h"
#include "base/vector.h"

struct segment {
	uint64_t address, offset, size;
};

struct elf_file {
	Elf *elf;
	char *path; /* NULL if it came from memory */
	void *owned_image;
	const uint8_t *image;
	size_t size;
	GElf_Ehdr header;
	struct build_id build_id;
	VECTOR(struct segment) segments;
};

struct section {
	Elf_Scn *handle;
	GElf_Shdr header;
	const char *name;
};

/* Opens for reading, but never a FIFO or a device. Returns a descriptor or -errno. */
int open_regular_file(const char *path);
/* The whole of such a file, and a NUL; the caller frees it. */
int read_regular_file(const char *path, char **text, size_t *size);

/* -ENOEXEC if it is not ELF, -ESTALE if @wanted has a size and is not its build id. */
int elf_file__open(struct elf_file *file, const char *path, const struct build_id *wanted);
/* The same for an @image from malloc(), which it takes over even on failure. */
int elf_file__adopt(struct elf_file *file, void *image, size_t size, const struct build_id *wanted);
void elf_file__close(struct elf_file *file);

/* Steps through the sections, from a @section of all zeros. */
bool elf_file__next_section(const struct elf_file *file, struct section *section);
/* Only a section that has contents counts. */
bool elf_file__find_section(const struct elf_file *file, const char *name, struct section *section);
struct cursor elf_file__contents(const struct elf_file *file, const struct section *section);
bool elf_file__has_section(const struct elf_file *file, const char *name);

uint64_t elf_file__address_of(const struct elf_file *file, uint64_t offset);
/* From @address to the end of its segment; empty if nothing is loaded there. */
struct cursor elf_file__bytes_at(const struct elf_file *file, uint64_t address);

static inline size_t elf_file__word_size(const struct elf_file *file)
{
	return file->header.e_ident[EI_CLASS] == ELFCLASS32 ? 4 : 8;
}

static inline bool elf_file__is_x86(const struct elf_file *file)
{
	return file->header.e_machine == EM_X86_64 || file->header.e_machine == EM_386;
}
