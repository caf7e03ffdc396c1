// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The file holds, in this order: the ELF header, the program headers, the notes
 * that a debugger reads, the memory, and a second note segment with the recording.
 * That comes last because perf finishes the recording only after the process is gone.
 */
#include "record/launch/core_file.h"

#include <elf.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/procfs.h>
#include <sys/stat.h>
#include <unistd.h>

#include "abi/notes.h"
#include "base/io.h"
#include "base/proc.h"
#include "record/launch/dump_filter.h"

#define COPY_SIZE (64 * PAGE_SIZE)
#define NOTE_ALIGNMENT 4

/* Indexes of program headers. */
enum { HEADER_NOTES, HEADER_RECORDING, HEADER_FIRST_SEGMENT };

/* A PT_LOAD: a segment, or the part of one that the dump filter treats alike. */
struct load {
	uint64_t start, size;
	uint64_t dumped_size; /* bytes from @start whose contents are in the core */
	unsigned int prot;
};

struct loads {
	struct load *items; /* in order of address */
	size_t count, capacity;
};

/* Copies the path. */
static int core_image__add_segment(struct core_image *image, struct core_segment segment)
{
	if (vector__reserve(&image->segments, image->segments.count + 1) ||
	    (segment.path && !(segment.path = strdup(segment.path))))
		return -ENOMEM;
	image->segments.items[image->segments.count++] = segment;
	return 0;
}

static int take_mapping(void *image, const struct proc_mapping *mapping)
{
	return core_image__add_segment(image, (struct core_segment){ mapping->start, mapping->size,
								     mapping->offset, mapping->prot,
								     strchr(mapping->name, '/') });
}

int core_image__read_segments(struct core_image *image, pid_t tid)
{
	return proc__read_maps(tid, take_mapping, image);
}

void core_image__free(struct core_image *image)
{
	vector__for_each(segment, &image->segments)
		free(segment->path);
	vector__free(&image->segments);
	vector__free(&image->threads);
}

static void put_padding(FILE *out, size_t size)
{
	fwrite("\0\0\0", 1, -size % NOTE_ALIGNMENT, out);
}

static void put_note_header(FILE *out, const char *owner, uint32_t type, size_t size)
{
	Elf64_Nhdr header = { strlen(owner) + 1, size, type };

	fwrite(&header, sizeof(header), 1, out);
	fwrite(owner, header.n_namesz, 1, out);
	put_padding(out, header.n_namesz);
}

static void put_note(FILE *out, uint32_t type, const void *bytes, size_t size)
{
	put_note_header(out, "CORE", type, size);
	fwrite(bytes, 1, size, out);
	put_padding(out, size);
}

static void put_file_note(FILE *out, const struct core_image *image)
{
	uint64_t header[] = { 0, PAGE_SIZE };
	size_t size = sizeof(header);

	vector__for_each(segment, &image->segments)
		if (segment->path) {
			header[0]++;
			size += 3 * sizeof(uint64_t) + strlen(segment->path) + 1;
		}
	put_note_header(out, "CORE", NT_FILE, size);
	fwrite(header, sizeof(header), 1, out);
	vector__for_each(segment, &image->segments) {
		uint64_t range[] = { segment->start, segment->start + segment->size,
				     segment->offset / PAGE_SIZE };

		if (segment->path)
			fwrite(range, sizeof(range), 1, out);
	}
	vector__for_each(segment, &image->segments)
		if (segment->path)
			fwrite(segment->path, strlen(segment->path) + 1, 1, out);
	put_padding(out, size);
}

static void put_process_notes(FILE *out, const struct core_image *image,
			      const struct fatal_signal *crash)
{
	prpsinfo_t process = { .pr_sname = 'R', .pr_pid = crash->pid };
	siginfo_t signal = { .si_signo = crash->signal, .si_code = crash->code };

	memcpy(process.pr_fname, image->name, sizeof(image->name));
	memcpy(process.pr_psargs, image->name, sizeof(image->name));
	signal.si_addr = (void *)crash->address;
	put_note(out, NT_PRPSINFO, &process, sizeof(process));
	put_note(out, NT_SIGINFO, &signal, sizeof(signal));
	put_note(out, NT_AUXV, image->auxv, image->auxv_size);
	put_file_note(out, image);
}

static void put_notes(FILE *out, const struct core_image *image, const struct fatal_signal *crash)
{
	vector__for_each(thread, &image->threads) {
		prstatus_t status = { .pr_info.si_signo = crash->signal,
				      .pr_cursig = crash->signal,
				      .pr_pid = thread->tid,
				      .pr_fpvalid = 1 };

		memcpy(status.pr_reg, &thread->registers, sizeof(status.pr_reg));
		put_note(out, NT_PRSTATUS, &status, sizeof(status));
		if (thread == image->threads.items)
			put_process_notes(out, image, crash);
		put_note(out, NT_FPREGSET, &thread->float_registers,
			 sizeof(thread->float_registers));
	}
}

/*
 * Read-only mappings of files are left out, with two exceptions: the first page, whose
 * build id identifies the file, and relocated data, which lies just before a writable mapping.
 */
static uint64_t dumped_size(const struct core_image *image, const struct core_segment *segment)
{
	const struct core_segment *next = segment + 1;
	bool relocated = segment != vector__last(&image->segments) && segment->path && next->path &&
			 next->prot & PROT_WRITE && !strcmp(segment->path, next->path);

	if (!(segment->prot & PROT_READ))
		return 0;
	if (!segment->path || segment->prot & PROT_WRITE || relocated)
		return segment->size;
	return segment->offset ? 0 : PAGE_SIZE;
}

static int split_segment(struct loads *loads, const struct core_segment *segment, uint64_t dumped,
			 const struct dump_filter *filter)
{
	for (uint64_t done = 0; done < segment->size;) {
		struct load load = { .start = segment->start + done, .prot = segment->prot };
		bool hidden;

		load.size = dump_filter__first_piece(filter, load.start, segment->size - done,
						     &hidden);
		if (!hidden && done < dumped)
			load.dumped_size = min(load.size, dumped - done);
		if (vector__push(loads, load))
			return -ENOMEM;
		done += load.size;
	}
	return 0;
}

static int plan_loads(struct loads *loads, const struct core_image *image,
		      const struct fatal_signal *crash, struct error *error)
{
	struct dump_filter filter = {};
	int err = dump_filter__read(&filter, crash->tid);

	/* The id of a thread in another pid namespace may be one that /proc does not have. */
	if (err)
		err = dump_filter__read(&filter, crash->pid);
	if (err)
		error__describe(error, "cannot tell which memory to leave out: /proc/%d/smaps: %s",
				crash->pid, strerror(-err));
	for (size_t i = 0; i < image->segments.count && !err; i++) {
		const struct core_segment *segment = &image->segments.items[i];

		err = split_segment(loads, segment, dumped_size(image, segment), &filter);
	}
	dump_filter__free(&filter);
	if (!err && HEADER_FIRST_SEGMENT + loads->count >= PN_XNUM)
		return error__set(error, -E2BIG, "the process has too many mappings");
	return err;
}

static void put_headers(FILE *out, const struct loads *loads, uint64_t notes_start,
			uint64_t notes_end)
{
	Elf64_Ehdr file = {
		.e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB,
			     EV_CURRENT },
		.e_type = ET_CORE,
		.e_machine = EM_X86_64,
		.e_version = EV_CURRENT,
		.e_phoff = sizeof(file),
		.e_ehsize = sizeof(file),
		.e_phentsize = sizeof(Elf64_Phdr),
		.e_phnum = HEADER_FIRST_SEGMENT + loads->count,
	};
	Elf64_Phdr notes[HEADER_FIRST_SEGMENT] = {
		[HEADER_NOTES] = { .p_type = PT_NOTE,
				   .p_offset = notes_start,
				   .p_filesz = notes_end - notes_start,
				   .p_align = NOTE_ALIGNMENT },
	};
	uint64_t offset = roundup(notes_end, PAGE_SIZE);

	fwrite(&file, sizeof(file), 1, out);
	fwrite(notes, sizeof(notes), 1, out);
	vector__for_each(load, loads) {
		Elf64_Phdr header = {
			.p_type = PT_LOAD,
			.p_flags = (load->prot & PROT_READ ? PF_R : 0) |
				   (load->prot & PROT_WRITE ? PF_W : 0) |
				   (load->prot & PROT_EXEC ? PF_X : 0),
			.p_offset = offset,
			.p_vaddr = load->start,
			.p_filesz = load->dumped_size,
			.p_memsz = load->size,
			.p_align = PAGE_SIZE,
		};

		fwrite(&header, sizeof(header), 1, out);
		offset += header.p_filesz;
	}
}

/* Memory that is all zeros, or cannot be read, becomes a hole. */
static void put_memory(FILE *out, int memory, uint64_t start, uint64_t size, char *buffer)
{
	for (uint64_t done = 0, step; done < size && !ferror(out); done += step) {
		ssize_t got = pread(memory, buffer, min(size - done, COPY_SIZE),
				    (off_t)(start + done));

		step = got > 0 ? (uint64_t)got : PAGE_SIZE;
		if (got > 0 && (buffer[0] || memcmp(buffer, buffer + 1, got - 1) != 0))
			fwrite(buffer, got, 1, out);
		else
			fseeko(out, (off_t)step, SEEK_CUR);
	}
}

static int flush(FILE *out)
{
	if (!fflush(out) && !ferror(out))
		return 0;
	return errno ? -errno : -EIO;
}

static int put_core(FILE *out, const struct core_image *image, const struct fatal_signal *crash,
		    const struct loads *loads, int memory)
{
	uint64_t notes_start = sizeof(Elf64_Ehdr) +
			       (HEADER_FIRST_SEGMENT + loads->count) * sizeof(Elf64_Phdr);
	char *buffer = malloc(COPY_SIZE);
	uint64_t notes_end;

	if (!buffer)
		return -ENOMEM;
	fseeko(out, (off_t)notes_start, SEEK_SET);
	put_notes(out, image, crash);
	notes_end = ftello(out);
	fseeko(out, 0, SEEK_SET);
	put_headers(out, loads, notes_start, notes_end);
	fseeko(out, (off_t)roundup(notes_end, PAGE_SIZE), SEEK_SET);
	vector__for_each(load, loads)
		put_memory(out, memory, load->start, load->dumped_size, buffer);
	free(buffer);
	return flush(out);
}

void core_file__discard(struct core_file *core)
{
	if (!core->stream)
		return;
	fclose(core->stream);
	output_file__close(&core->file);
	core->stream = NULL;
}

static int open_core(struct core_file *core, const char *path, struct error *error)
{
	struct output_file_options options = { .path = path, .replace = true, .mode = 0600 };
	int err = output_file__open(&core->file, &options, error);

	if (!err) {
		int copy = fcntl(core->file.fd, F_DUPFD_CLOEXEC, 0);

		core->stream = copy < 0 ? NULL : fdopen(copy, "w");
		if (core->stream)
			return 0;
		err = -errno;
		if (copy >= 0)
			close(copy);
	}
	output_file__close(&core->file);
	return err;
}

int core_file__write(struct core_file *core, const char *path, const struct core_image *image,
		     const struct fatal_signal *crash, int memory, struct error *error)
{
	struct error cause = { 0 };
	struct loads loads = {};
	int err;

	core_file__discard(core);
	if (memory < 0)
		return error__set(error, -EACCES, "%s: the process's memory may not be read", path);
	err = plan_loads(&loads, image, crash, &cause) ?: open_core(core, path, &cause);
	if (!err)
		err = put_core(core->stream, image, crash, &loads, memory);
	vector__free(&loads);
	if (!err)
		return 0;
	core_file__discard(core);
	return error__set(error, err, "%s: %s", path, error__message(&cause, err));
}

static int put_recording(FILE *out, int recording)
{
	Elf64_Phdr header = { .p_type = PT_NOTE,
			      .p_offset = ftello(out),
			      .p_align = NOTE_ALIGNMENT };
	char buffer[16 * PAGE_SIZE];
	struct stat status;

	if (fstat(recording, &status))
		return -errno;
	if (!S_ISREG(status.st_mode))
		return -ESPIPE;
	if (status.st_size > UINT32_MAX - NOTE_ALIGNMENT)
		return -EFBIG;
	put_note_header(out, CORE_NOTE_OWNER, CORE_NOTE_RECORDING, status.st_size);
	for (ssize_t got, left = status.st_size; left; left -= got) {
		got = io__read(recording, buffer, min((size_t)left, sizeof(buffer)));
		if (got <= 0)
			return got ? (int)got : -EIO;
		fwrite(buffer, got, 1, out);
	}
	put_padding(out, status.st_size);
	header.p_filesz = ftello(out) - header.p_offset;
	fseeko(out, sizeof(Elf64_Ehdr) + HEADER_RECORDING * sizeof(header), SEEK_SET);
	fwrite(&header, sizeof(header), 1, out);
	return flush(out);
}

int core_file__finish(struct core_file *core, const char *path, const char *recording,
		      struct error *error)
{
	int fd = open(recording, O_RDONLY | O_CLOEXEC);
	int err = fd < 0 ? -errno : put_recording(core->stream, fd);
	struct error cause = { 0 };

	if (fd >= 0)
		close(fd);
	if (!err)
		err = output_file__publish(&core->file, &cause);
	core_file__discard(core);
	return err ? error__set(error, err, "%s: %s", path, error__message(&cause, err)) : 0;
}

void core_file__report(const struct fatal_signal *crash, const char *path, const char *recording,
		       const char *failure)
{
	const char *name = sigabbrev_np(crash->signal);

	if (failure)
		notice("process %d died of SIG%s, and no core could be written (%s); the trace is in %s",
		       crash->pid, name, failure, recording);
	else
		notice("process %d died of SIG%s; see 'perf-db crash %s'", crash->pid, name, path);
}
