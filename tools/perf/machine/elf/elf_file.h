/* SPDX-License-Identifier: GPL-2.0-or-later */
/* An ELF file, mapped into memory. All zeros is a closed one. */
#pragma once

#include <gelf.h>

#include "base/build_id.h"
#include "base/cursor.h"
#include "base/vector.h"

/* A PT_LOAD segment. */
struct segment {
	uint64_t address, offset;
	uint64_t size; /* in the file */
};

struct elf_file {
	Elf *elf; /* NULL if the file is closed */
	char *path; /* NULL if it came from memory */
	void *owned_image; /* to free on closing; NULL if the file is mapped */
	const uint8_t *image; /* the whole file */
	size_t size;
	GElf_Ehdr header;
	struct build_id build_id; /* from its note; empty if it has none */
	VECTOR(struct segment) segments; /* each lies within @image */
};

struct section {
	Elf_Scn *handle;
	GElf_Shdr header;
	const char *name;
};

/* -ENOEXEC if it is not ELF, -ESTALE if @wanted has a size and is not its build id. */
int elf_file__open(struct elf_file *file, const char *path, const struct build_id *wanted);
/* The same for an @image from malloc(), which it takes over even on failure. */
int elf_file__adopt(struct elf_file *file, void *image, size_t size, const struct build_id *wanted);
void elf_file__close(struct elf_file *file);

/* Steps through the sections. Start with a @section of all zeros. */
bool elf_file__next_section(const struct elf_file *file, struct section *section);
/* Ignores sections that have no contents in the file (SHT_NOBITS). */
bool elf_file__find_section(const struct elf_file *file, const char *name, struct section *section);
struct cursor elf_file__contents(const struct elf_file *file, const struct section *section);
bool elf_file__has_section(const struct elf_file *file, const char *name);

/* Where the byte at @offset is loaded. A closed file gives @offset itself. */
uint64_t elf_file__address_of(const struct elf_file *file, uint64_t offset);
/* From @address to the end of its segment; empty if nothing is loaded there. */
struct cursor elf_file__bytes_at(const struct elf_file *file, uint64_t address);

static inline bool elf_file__has_dwarf(const struct elf_file *file)
{
	return elf_file__has_section(file, ".debug_info") ||
	       elf_file__has_section(file, ".zdebug_info");
}

static inline size_t elf_file__word_size(const struct elf_file *file)
{
	return file->header.e_ident[EI_CLASS] == ELFCLASS32 ? 4 : 8;
}

static inline bool elf_file__is_x86(const struct elf_file *file)
{
	return file->header.e_machine == EM_X86_64 || file->header.e_machine == EM_386;
}
