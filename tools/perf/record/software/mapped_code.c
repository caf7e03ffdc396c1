// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/software/mapped_code.h"

#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/io.h"

/* The provider and the name in the SDT note that perf_db.h leaves for each marker. */
static const char marker_note[] = "perf_db\0mark";

static bool has_markers(int fd)
{
	Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
	bool found = false;

	for (Elf_Scn *section = NULL; elf && !found && (section = elf_nextscn(elf, section));) {
		const Elf_Data *notes;
		GElf_Shdr header;

		if (!gelf_getshdr(section, &header) || header.sh_type != SHT_NOTE)
			continue;
		notes = elf_rawdata(section, NULL);
		found = notes && notes->d_buf &&
			memmem(notes->d_buf, notes->d_size, marker_note, sizeof(marker_note));
	}
	elf_end(elf);
	return found;
}

static void release(struct hash *open_files, struct code_file *file)
{
	if (file->users)
		return;
	hash__remove(open_files, file->identity, file->version);
	close(file->fd);
	free(file);
}

static int use(struct mapped_code *code, struct code_file *file)
{
	int err;

	if (hash__find(&code->used_files, file->identity, file->version))
		return 0;
	err = hash__put(&code->used_files, file->identity, file->version, file);
	if (err) {
		release(code->open_files, file);
		return err;
	}
	file->users++;
	code->has_markers |= file->has_markers;
	return 0;
}

/* @found is NULL after a failure. */
static int find_or_open(struct hash *open_files, int fd, struct code_file **found)
{
	struct code_file file = { 0 };
	struct stat status;

	if (fstat(fd, &status))
		return -errno;
	file.identity = hash__mix(status.st_dev, status.st_ino);
	file.version = hash__mix(status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
	*found = hash__find(open_files, file.identity, file.version);
	if (*found)
		return 0;

	file.fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	if (file.fd < 0)
		return -errno;
	file.has_markers = has_markers(fd);
	*found = malloc(sizeof(file));
	if (!*found || hash__put(open_files, file.identity, file.version, *found)) {
		free(*found);
		*found = NULL;
		close(file.fd);
		return -ENOMEM;
	}
	**found = file;
	return 0;
}

int mapped_code__add(struct mapped_code *code, const struct engine_mapping *mapping, int fd)
{
	struct range range = { .start = mapping->start,
			       .end = range_end(mapping->start, mapping->size),
			       .bias = mapping->offset - mapping->start };
	bool replaces = ranges__overlap(&code->ranges, range.start, range.end);
	struct code_file *file = NULL;
	int err = find_or_open(code->open_files, fd, &file);

	if (!file)
		return err;
	err = use(code, file);
	if (err)
		return err;
	range.value = file;
	return ranges__put(&code->ranges, &range) ?: replaces;
}

int mapped_code__copy(struct mapped_code *to, const struct mapped_code *from)
{
	int err = ranges__copy(&to->ranges, &from->ranges);

	hash__for_each(slot, &from->used_files)
		if (!err)
			err = use(to, slot->value);
	return err;
}

void mapped_code__clear(struct mapped_code *code)
{
	hash__for_each(slot, &code->used_files) {
		struct code_file *file = slot->value;

		file->users--;
		release(code->open_files, file);
	}
	hash__free(&code->used_files);
	ranges__free(&code->ranges);
	*code = (struct mapped_code){ .open_files = code->open_files };
}

void mapped_code__read_page(const struct mapped_code *code, uint64_t address,
			    uint8_t page[LOG_PAGE_SIZE])
{
	const struct range *range = ranges__find(&code->ranges, address);

	if (range) {
		const struct code_file *file = range->value;

		io__read_at(file->fd, page, LOG_PAGE_SIZE, address + range->bias);
	}
}
