// SPDX-License-Identifier: GPL-2.0-or-later
#include "machine/elf/elf_file.h"

#include <errno.h>
#include <unistd.h>

#include "base/regular_file.h"

static int read_segments(struct elf_file *file)
{
	GElf_Phdr header;

	for (int i = 0; gelf_getphdr(file->elf, i, &header); i++) {
		struct segment segment = { header.p_vaddr, header.p_offset, header.p_filesz };

		if (header.p_type != PT_LOAD || segment.offset >= file->size)
			continue;
		segment.size = min(segment.size, file->size - segment.offset);
		if (vector__push(&file->segments, segment))
			return -ENOMEM;
	}
	return 0;
}

/* The recorder identifies a file by its contents if it has no build id, or shares one. */
static bool matches(const struct elf_file *file, int fd, const struct build_id *wanted)
{
	struct build_id id;

	if (!wanted || !wanted->size || build_id__equal(wanted, &file->build_id))
		return true;
	return fd >= 0 && !build_id__from_contents(&id, fd) && build_id__equal(wanted, &id);
}

static int identify(struct elf_file *file, int fd, const struct build_id *wanted)
{
	if (!file->elf || !gelf_getehdr(file->elf, &file->header))
		return -ENOEXEC;
	file->image = (const uint8_t *)elf_rawfile(file->elf, &file->size);
	if (!file->image)
		return -ENOEXEC;
	file->build_id = build_id__from_elf(file->elf);
	return matches(file, fd, wanted) ? read_segments(file) : -ESTALE;
}

int elf_file__open(struct elf_file *file, const char *path, const struct build_id *wanted)
{
	int fd = open_regular_file(path), err;

	if (fd < 0)
		return fd;
	*file = (struct elf_file){ .elf = elf_begin(fd, ELF_C_READ_MMAP, NULL),
				   .path = strdup(path) };
	err = file->path ? identify(file, fd, wanted) : -ENOMEM;
	if (err)
		elf_file__close(file);
	else
		elf_cntl(file->elf, ELF_C_FDDONE);
	close(fd);
	return err;
}

int elf_file__adopt(struct elf_file *file, void *image, size_t size, const struct build_id *wanted)
{
	int err;

	*file = (struct elf_file){ .elf = elf_memory(image, size), .owned_image = image };
	err = identify(file, -1, wanted);
	if (err)
		elf_file__close(file);
	return err;
}

void elf_file__close(struct elf_file *file)
{
	elf_end(file->elf);
	free(file->path);
	free(file->owned_image);
	vector__free(&file->segments);
	*file = (struct elf_file){ 0 };
}

bool elf_file__next_section(const struct elf_file *file, struct section *section)
{
	size_t names;

	if (!file->elf || elf_getshdrstrndx(file->elf, &names))
		return false;
	section->handle = elf_nextscn(file->elf, section->handle);
	if (!section->handle || !gelf_getshdr(section->handle, &section->header))
		return false;
	section->name = elf_strptr(file->elf, names, section->header.sh_name) ?: "";
	return true;
}

bool elf_file__find_section(const struct elf_file *file, const char *name, struct section *section)
{
	*section = (struct section){ 0 };
	while (elf_file__next_section(file, section))
		if (section->header.sh_type != SHT_NOBITS && !strcmp(section->name, name))
			return true;
	return false;
}

bool elf_file__has_section(const struct elf_file *file, const char *name)
{
	struct section section;

	return elf_file__find_section(file, name, &section);
}

static struct cursor slice(const struct elf_file *file, uint64_t offset, uint64_t size)
{
	struct cursor whole = cursor__over(file->image, file->size);

	whole.swapped = file->header.e_ident[EI_DATA] == ELFDATA2MSB;
	cursor__take(&whole, offset);
	return cursor__split(&whole, size);
}

struct cursor elf_file__contents(const struct elf_file *file, const struct section *section)
{
	return slice(file, section->header.sh_offset,
		     section->header.sh_type == SHT_NOBITS ? 0 : section->header.sh_size);
}

uint64_t elf_file__address_of(const struct elf_file *file, uint64_t offset)
{
	uint64_t address = offset;

	/* The padding after a segment is mapped with it. */
	vector__for_each(segment, &file->segments) {
		if (offset < segment->offset)
			continue;
		address = offset - segment->offset + segment->address;
		if (offset - segment->offset < segment->size)
			break;
	}
	return address;
}

struct cursor elf_file__bytes_at(const struct elf_file *file, uint64_t address)
{
	vector__for_each(segment, &file->segments) {
		uint64_t skipped = address - segment->address;

		if (skipped < segment->size)
			return slice(file, segment->offset + skipped, segment->size - skipped);
	}
	return cursor__over(NULL, 0);
}
