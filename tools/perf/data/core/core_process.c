// SPDX-License-Identifier: GPL-2.0-or-later
#include "data/core/core_process.h"

#include <elf.h>
#include <limits.h>
#include <signal.h>
#include <sys/procfs.h>
#include <sys/reg.h>

#include "base/cursor.h"
#include "data/core/elf_core.h"

#define ANONYMOUS_PATH "//anon"
#define MAX_REGIONS (1 << 20)
#define MAX_FILE_NOTE_SIZE (16 << 20) /* the kernel's own limit */
#define MAX_REGIONS_BEFORE_CODE 16 /* how far back to look for an ELF file's first page */
#define HEADER_PAGE_SIZE 4096

struct reader {
	struct core_process *process;
	struct source *source;
	uint64_t vdso; /* its address, from NT_AUXV; 0 until then */
};

static int add_region(const Elf64_Phdr *segment, void *context)
{
	struct reader *reader = context;
	uint64_t end = reader->source->files.items[0].end;
	struct core_region region = {
		.start = segment->p_vaddr,
		.size = segment->p_memsz,
		.position = min(segment->p_offset, end),
		.path = ANONYMOUS_PATH,
		.executable = segment->p_flags & PF_X,
	};

	if (segment->p_type != PT_LOAD)
		return 0;
	if (reader->process->regions.count == MAX_REGIONS)
		return -E2BIG;
	region.dumped = min(min(segment->p_filesz, region.size), end - region.position);
	return vector__push(&reader->process->regions, region);
}

static int compare_regions(const void *a, const void *b)
{
	return three_way(((const struct core_region *)a)->start,
			 ((const struct core_region *)b)->start);
}

static struct core_region *region_at(const struct core_process *process, uint64_t start)
{
	struct core_region key = { .start = start };

	if (!process->regions.count)
		return NULL;
	return bsearch(&key, process->regions.items, process->regions.count, sizeof(key),
		       compare_regions);
}

/*
 * NT_FILE holds a count and the page size; then the start, end and page offset of each mapping;
 * then the paths. Returns false if it is damaged.
 */
static bool name_regions(struct core_process *process, struct cursor note)
{
	uint64_t count = cursor__u64(&note), page_size = cursor__u64(&note);
	struct cursor ranges = note;

	cursor__take_array(&note, count, 3 * sizeof(uint64_t));
	while (!note.overrun && count--) {
		struct core_region *region = region_at(process, cursor__u64(&ranges));
		const char *path = cursor__c_string(&note);
		uint64_t pages;

		cursor__u64(&ranges);
		pages = cursor__u64(&ranges);
		if (!path || strlen(path) >= PATH_MAX)
			return false;
		if (region) {
			region->path = path;
			region->offset = pages * page_size;
		}
	}
	return !note.overrun;
}

static int read_files(struct reader *reader, const struct core_note *note)
{
	struct core_process *process = reader->process;
	size_t size = min(note->size, MAX_FILE_NOTE_SIZE);

	if (process->file_note)
		return 0;
	process->file_note = malloc(size + 1);
	if (!process->file_note)
		return -ENOMEM;
	if (source__read(reader->source, note->position, process->file_note, size) ||
	    !name_regions(process, cursor__over(process->file_note, size)))
		source__damaged(reader->source, note->position, "a damaged list of mapped files");
	return 0;
}

static int read_note(const struct core_note *note, void *context)
{
	struct reader *reader = context;
	struct core_process *process = reader->process;
	union {
		struct elf_prstatus thread;
		struct elf_prpsinfo process;
		siginfo_t signal;
		Elf64_auxv_t vector[64];
	} body;

	if (strcmp(note->owner, "CORE") != 0)
		return 0;
	if (note->type == NT_FILE)
		return read_files(reader, note);
	memset(&body, 0, sizeof(body));
	if (source__read(reader->source, note->position, &body, min(note->size, sizeof(body))))
		return 0;

	if (note->type == NT_PRSTATUS && !process->crashed_tid) {
		process->crashed_tid = body.thread.pr_pid;
		process->signal = body.thread.pr_cursig;
		process->ip = body.thread.pr_reg[RIP];
	} else if (note->type == NT_PRPSINFO) {
		process->pid = body.process.pr_pid;
		memcpy(process->name, body.process.pr_fname, sizeof(body.process.pr_fname));
	} else if (note->type == NT_SIGINFO && body.signal.si_code > 0) {
		/* With any other code a process sent the signal, and si_addr is not valid. */
		process->fault_address = (uint64_t)body.signal.si_addr;
	} else if (note->type == NT_AUXV) {
		for (size_t i = 0; i < ARRAY_SIZE(body.vector); i++)
			if (body.vector[i].a_type == AT_SYSINFO_EHDR)
				reader->vdso = body.vector[i].a_un.a_val;
	}
	return 0;
}

/* The kernel dumps the first page of each mapped ELF file, and linkers put the build id in it. */
static struct build_id read_build_id(const struct source *source, const struct core_region *first)
{
	uint8_t page[HEADER_PAGE_SIZE] = { 0 };
	struct build_id id = { 0 };
	struct cursor segments = cursor__over(page, sizeof(page));
	Elf64_Ehdr elf;

	if (source__read(source, first->position, page, min(first->dumped, sizeof(page))) ||
	    memcmp(page, ELFMAG, SELFMAG) != 0)
		return id;
	memcpy(&elf, page, sizeof(elf));
	cursor__take(&segments, elf.e_phoff);
	for (int i = 0; i < elf.e_phnum && segments.left >= sizeof(Elf64_Phdr) && !id.size; i++) {
		struct cursor rest = cursor__over(page, sizeof(page));
		Elf64_Phdr segment;

		memcpy(&segment, cursor__take(&segments, sizeof(segment)), sizeof(segment));
		if (segment.p_type == PT_NOTE && cursor__take(&rest, segment.p_offset))
			id = build_id__from_notes(rest.at, min(segment.p_filesz, rest.left));
	}
	return id;
}

/* Looks back from @code for the region that maps the start of the same file. */
static void find_build_id(struct core_process *process, const struct source *source,
			  struct core_region *code)
{
	size_t before = min(code - process->regions.items, MAX_REGIONS_BEFORE_CODE);

	for (size_t back = 0; back <= before; back++) {
		const struct core_region *region = code - back;

		/* lld maps a small file's first page twice, and only one copy is dumped. */
		if (!region->offset && region->dumped && !strcmp(region->path, code->path)) {
			code->build_id = read_build_id(source, region);
			return;
		}
	}
}

int core_process__read(struct core_process *process, struct source *source)
{
	struct reader reader = { process, source, 0 };
	int err;

	*process = (struct core_process){ 0 };
	err = elf_core__for_each_segment(source, add_region, &reader);
	if (err)
		return err;
	vector__sort(&process->regions, compare_regions);
	err = elf_core__for_each_note(source, read_note, &reader);
	if (err)
		return err;

	process->vdso = reader.vdso ? region_at(process, reader.vdso) : NULL;
	if (process->vdso)
		process->vdso->path = "[vdso]";
	vector__for_each(region, &process->regions)
		if (region->executable && strcmp(region->path, ANONYMOUS_PATH) != 0)
			find_build_id(process, source, region);
	return 0;
}

void core_process__free(struct core_process *process)
{
	vector__free(&process->regions);
	free(process->file_note);
}
