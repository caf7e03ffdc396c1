// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Distributions compress their debug files, and inflating libc's is a large part of a
 * short export. libdeflate is three times as fast as the zlib that libdw would use,
 * so the sections are unpacked here, into a new ELF image that holds nothing else.
 */
#include "machine/elf/debug_sections.h"

#include <libdeflate.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <zstd.h>

#include "base/huge_pages.h"

#define COMPRESSED_BY_ZSTD 2
#define SECTIONS_MAX 32
#define SECTION_NAME_MAX 32
/* No deflate stream expands more than this, and real DWARF comes nowhere near. */
#define EXPANSION_MAX 1032

struct needed_section {
	const char *name;
	struct cursor bytes; /* after the header, if it is compressed */
	uint32_t compression; /* 0 for none */
	uint64_t size; /* when unpacked */
};

/* The start of the image; the sections follow. Section 0 is empty, and 1 has the names. */
struct image_header {
	Elf64_Ehdr file;
	Elf64_Shdr sections[SECTIONS_MAX + 2];
	char names[SECTIONS_MAX + 1][SECTION_NAME_MAX];
};

static bool is_needed(const char *name)
{
	/* libdw would follow the last without our checks. */
	static const char *const unneeded[] = {
		"debug_loc",   "debug_mac",   "debug_frame",  "debug_pub",
		"debug_types", "debug_names", "debugaltlink",
	};

	for (size_t i = 0; i < ARRAY_SIZE(unneeded); i++)
		if (strstr(name, unneeded[i]))
			return false;
	return true;
}

/* libdw skips a section that has no contents. */
static void hide_unneeded(const struct elf_file *file)
{
	struct section section = { 0 };

	while (elf_file__next_section(file, &section)) {
		section.header.sh_type = SHT_NOBITS;
		if (!is_needed(section.name))
			gelf_update_shdr(section.handle, &section.header);
	}
}

static bool describe(const struct elf_file *file, const struct section *section,
		     struct needed_section *needed)
{
	*needed = (struct needed_section){ .name = section->name,
					   .bytes = elf_file__contents(file, section) };
	needed->size = needed->bytes.left;
	if (section->header.sh_flags & SHF_COMPRESSED) {
		needed->compression = cursor__u32(&needed->bytes);
		cursor__take(&needed->bytes, sizeof(uint32_t));
		needed->size = cursor__u64(&needed->bytes);
		cursor__take(&needed->bytes, sizeof(uint64_t)); /* the alignment */
	}
	return !needed->bytes.overrun && needed->size / EXPANSION_MAX <= needed->bytes.left &&
	       strlen(section->name) < SECTION_NAME_MAX;
}

/* Returns how many there are; 0 if none is compressed, or if libdw had better see to the file. */
static size_t list_needed(const struct elf_file *file, struct needed_section needed[SECTIONS_MAX])
{
	struct section section = { 0 };
	bool any_compressed = false;
	size_t count = 0;

	if (elf_file__word_size(file) != 8 || file->header.e_ident[EI_DATA] != ELFDATA2LSB)
		return 0;
	while (elf_file__next_section(file, &section)) {
		if (section.header.sh_type == SHT_NOBITS || !strstr(section.name, "debug_"))
			continue;
		if (count == SECTIONS_MAX || !describe(file, &section, &needed[count]))
			return 0;
		any_compressed |= needed[count++].compression != 0;
	}
	return any_compressed ? count : 0;
}

static bool inflate_section(const struct needed_section *section, uint8_t *to)
{
	struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
	bool done = inflater &&
		    libdeflate_zlib_decompress(inflater, section->bytes.at, section->bytes.left, to,
					       section->size, NULL) == LIBDEFLATE_SUCCESS;

	libdeflate_free_decompressor(inflater);
	return done;
}

static bool unpack(const struct needed_section *section, uint8_t *to)
{
	switch (section->compression) {
	case 0:
		memcpy(to, section->bytes.at, section->size);
		return true;
	case ELFCOMPRESS_ZLIB:
		return inflate_section(section, to);
	case COMPRESSED_BY_ZSTD:
		return ZSTD_decompress(to, section->size, section->bytes.at, section->bytes.left) ==
		       section->size;
	default:
		return false;
	}
}

static bool fill_image(struct image_header *image, const struct elf_file *file,
		       const struct needed_section *needed, size_t count)
{
	size_t offset = sizeof(*image);

	*image = (struct image_header){ .file = file->header };
	image->file.e_phoff = image->file.e_phnum = 0;
	image->file.e_shoff = offsetof(struct image_header, sections);
	image->file.e_shnum = count + 2;
	image->file.e_shstrndx = 1;
	image->sections[1] = (Elf64_Shdr){ .sh_type = SHT_STRTAB,
					   .sh_offset = offsetof(struct image_header, names),
					   .sh_size = sizeof(image->names) };
	for (size_t i = 0; i < count; i++) {
		memcpy(image->names[i + 1], needed[i].name, strlen(needed[i].name));
		image->sections[i + 2] = (Elf64_Shdr){ .sh_name = (i + 1) * SECTION_NAME_MAX,
						       .sh_type = SHT_PROGBITS,
						       .sh_offset = offset,
						       .sh_size = needed[i].size };
		if (!unpack(&needed[i], (uint8_t *)image + offset))
			return false;
		offset += roundup(needed[i].size, sizeof(uint64_t));
	}
	return true;
}

void debug_sections__keep_needed(struct elf_file *file)
{
	struct needed_section needed[SECTIONS_MAX];
	size_t count, size = sizeof(struct image_header);
	struct image_header *image;
	struct elf_file unpacked;

	hide_unneeded(file);
	count = list_needed(file, needed);
	if (!count)
		return;
	for (size_t i = 0; i < count; i++)
		size += roundup(needed[i].size, sizeof(uint64_t));
	image = aligned_alloc(HUGE_PAGE_SIZE, roundup(size, HUGE_PAGE_SIZE));
	if (!image)
		return;
	/* Faulting in small pages would take as long as inflating. */
	madvise(image, size / HUGE_PAGE_SIZE * HUGE_PAGE_SIZE, MADV_HUGEPAGE);
	if (!fill_image(image, file, needed, count)) {
		free(image);
		return;
	}
	if (elf_file__adopt(&unpacked, image, size, NULL))
		return;
	elf_file__close(file);
	*file = unpacked;
}
