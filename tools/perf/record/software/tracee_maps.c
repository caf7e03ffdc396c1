// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/software/tracee_maps.h"

#include <elf.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

#include "abi/notes.h"
#include "base/io.h"
#include "record/software/tracee_notes.h"
#include "record/software/tracee_thread.h"

#define DELETED_SUFFIX " (deleted)"

static void find_path(int fd, char path[PATH_MAX])
{
	ssize_t length, suffix_length = strlen(DELETED_SUFFIX);
	char link[32];

	snprintf(link, sizeof(link), "/proc/self/fd/%d", fd);
	length = readlink(link, path, PATH_MAX - 1);
	if (length <= 0)
		length = snprintf(path, PATH_MAX, "/unnamed");
	path[length] = '\0';
	if (length > suffix_length && !strcmp(path + length - suffix_length, DELETED_SUFFIX))
		path[length - suffix_length] = '\0';
}

/* All 64-bit processes have the same vdso, so ours will do. It ends with its section headers. */
static int save_vdso(struct software *software)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel gives it as a number */
	const Elf64_Ehdr *image = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);
	size_t size = image ? image->e_shoff + (size_t)image->e_shnum * image->e_shentsize : 0;

	software->vdso = memfd_create("vdso", MFD_CLOEXEC);
	if (software->vdso < 0)
		return -errno;
	if (!size)
		return 0;
	writer__note(software->output.writer, NOTE_VDSO, image, size);
	return io__write(software->vdso, image, size);
}

/* Any other file holds generated code, which the recording gets as it runs. */
static struct build_id save_binary(struct software *software, int fd, const char *path)
{
	struct build_id id = { 0 };
	char magic[SELFMAG];

	if (io__read_all_at(fd, magic, SELFMAG, 0) || memcmp(magic, ELFMAG, SELFMAG) != 0)
		return id;
	id = binaries__keep(&software->binaries, fd, path);
	binaries__note_digest(&software->binaries, &id, software->output.writer);
	return id;
}

static int add_code(struct tracee *tracee, const struct engine_mapping *mapping, int fd)
{
	int replaces = mapped_code__add(&tracee->code, mapping, fd);

	if (replaces < 0)
		return error__set(tracee->software->error, replaces, "a file that %s maps: %s",
				  tracee->name, strerror(-replaces));
	vector__for_each(thread, &tracee->threads)
		encoder__reload_code(&(*thread)->encoder, mapping, replaces);
	return tracee->code.has_markers ? tracee__start_counting(tracee) : 0;
}

int tracee__map(struct tracee_thread *thread, const struct question *question, int *answer)
{
	const struct engine_message *header = &question->message.header;
	struct tracee *tracee = thread->tracee;
	struct software *software = tracee->software;
	struct record record = { .kind = RECORD_MMAP };
	struct engine_mapping mapping;
	char path[PATH_MAX] = "//anon";
	int fd = question->fd, err = 0;

	memcpy(&mapping, question->message.payload, sizeof(mapping));
	if (header->payload_size != sizeof(mapping) || !mapping.size)
		return -EPROTO;
	if (header->number == CODE_FROM_VDSO) {
		err = software->vdso < 0 ? save_vdso(software) : 0;
		fd = software->vdso;
		mapping.offset = 0;
		strcpy(path, "[vdso]");
	} else if (fd >= 0) {
		find_path(fd, path);
		tracee__watch_jit_dump(tracee, fd, path);
		record.mmap.build_id = save_binary(software, fd, path);
	} else {
		mapping.offset = mapping.start;
	}
	if (err)
		return err;

	record.mmap.start = mapping.start;
	record.mmap.size = mapping.size;
	record.mmap.offset = mapping.offset;
	record.mmap.prot = mapping.prot;
	record.mmap.path = path;
	tracee_thread__emit(thread, tracee__time_of(tracee, header), record);
	tracee->mapped_at = max(tracee->mapped_at, thread->split_at);
	if (record.mmap.build_id.size)
		err = watcher__map(&software->watcher, &mapping, fd, path, &record.mmap.build_id,
				   answer);
	if (err)
		return err;
	return fd >= 0 && header->number != CODE_GENERATED ? add_code(tracee, &mapping, fd) : 0;
}
