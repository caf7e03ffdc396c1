// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Where code comes from. Memory is announced when it becomes executable, or
 * failing that when code in it first runs. An ELF file goes with its descriptor.
 * Of any other code, each block is sent along as it is translated.
 */
#include "valgrind/engine.h"

#include "pub_tool_aspacehl.h"
#include "pub_tool_rangemap.h"

enum code_source {
	SOURCE_UNANNOUNCED,
	SOURCE_FILE,
	SOURCE_MEMORY, /* generated, or a file's that the program could have changed */
};

static RangeMap *sources;
static struct engine_packet scratch;

/* The mmap() in progress. */
static Int mapped_fd = NO_FD;
static Bool mapped_shared;

SizeT maps__read(void *to, Addr from, SizeT size)
{
	SizeT done = 0;

	while (done < size && VG_(am_is_valid_for_client)(from + done, 1, VKI_PROT_READ)) {
		SizeT part = VG_MIN(size - done, VKI_PAGE_SIZE - (from + done) % VKI_PAGE_SIZE);

		VG_(memcpy)((UChar *)to + done, (const void *)(from + done), part);
		done += part;
	}
	return done;
}

SizeT maps__read_string(HChar *to, Addr from, SizeT size)
{
	SizeT length = 0;

	for (; length + 1 < size; length++) {
		Addr at = from + length;

		if ((!length || VG_IS_PAGE_ALIGNED(at)) &&
		    !VG_(am_is_valid_for_client)(at, 1, VKI_PROT_READ))
			break;
		to[length] = *(const HChar *)at;
		if (!to[length])
			break;
	}
	to[length] = '\0';
	return length;
}

UShort maps__describe(struct engine_packet *packet, const NSegment *segment, Addr start, Addr end,
		      const HChar *path)
{
	struct engine_mapping *mapping = (struct engine_mapping *)packet->payload;
	SizeT path_size = path ? VG_(strnlen)(path, VKI_PATH_MAX - 1) : 0;

	mapping->start = start;
	mapping->size = end - start;
	mapping->offset = path ? segment->offset + (start - segment->start) : 0;
	mapping->prot = (segment->hasR ? VKI_PROT_READ : 0) | (segment->hasW ? VKI_PROT_WRITE : 0) |
			(segment->hasX ? VKI_PROT_EXEC : 0);
	VG_(memcpy)(mapping->path, path, path_size);
	return sizeof(*mapping) + path_size;
}

static void set_source(Addr start, SizeT size, enum code_source source)
{
	if (size)
		VG_(bindRangeMap)(sources, start, start + size - 1, source);
}

static Bool is_elf_file_of(Int fd, const NSegment *segment)
{
	struct vg_stat status;
	HChar magic[4];
	SysRes got;

	if (VG_(fstat)(fd, &status) || status.dev != segment->dev || status.ino != segment->ino)
		return False;
	got = VG_(do_syscall)(__NR_pread64, fd, (UWord)magic, sizeof(magic), 0, 0, 0, 0, 0);
	return !sr_isError(got) && sr_Res(got) == sizeof(magic) &&
	       !VG_(memcmp)(magic, "\177ELF", sizeof(magic));
}

static void announce(const NSegment *segment, Addr start, Addr end, Int fd)
{
	const HChar *path = fd == NO_FD ? NULL : VG_(am_get_filename)(segment);
	struct engine_message message = {
		.type = ENGINE_MAP,
		.payload_size = maps__describe(&scratch, segment, start, end, path),
	};

	stream__ask(message, scratch.payload, fd);
}

Bool maps__is_valgrinds(const NSegment *segment)
{
	const NSegment *ours = VG_(am_find_nsegment)((Addr)maps__init);

	return segment->dev == ours->dev && segment->ino == ours->ino;
}

/* @fd is the file if the caller has it. Fails for memory that is not from an ELF file. */
static Bool announce_file(const NSegment *segment, Addr start, Addr end, Int fd)
{
	const HChar *path = segment->kind == SkFileC ? VG_(am_get_filename)(segment) : NULL;
	Int opened = NO_FD;
	Bool usable;

	if (!path || maps__is_valgrinds(segment))
		return False;
	if (fd == NO_FD)
		fd = opened = VG_(fd_open)(path, VKI_O_RDONLY | VKI_O_NONBLOCK, 0);
	usable = is_elf_file_of(fd, segment);
	if (usable)
		announce(segment, start, end, fd);
	if (opened >= 0)
		VG_(close)(opened);
	return usable;
}

static void announce_if_pristine(Addr start, SizeT size, Int fd)
{
	const NSegment *segment = VG_(am_find_nsegment)(start);

	if (segment && segment->hasX && !segment->hasW &&
	    announce_file(segment, start, start + size, fd))
		set_source(start, size, SOURCE_FILE);
}

void maps__announce_initial(void)
{
	Int count;
	Addr *starts = VG_(get_segment_starts)(SkFileC, &count);

	for (Int i = 0; i < count; i++)
		announce_if_pristine(starts[i],
				     VG_(am_find_nsegment)(starts[i])->end + 1 - starts[i], NO_FD);
	VG_(free)(starts);
}

/* Announces the memory at @address if need be. Returns the end of what has the same source. */
static Addr find_source(Addr address, UWord *source)
{
	const NSegment *segment = VG_(am_find_nsegment)(address);
	UWord first, last;

	VG_(lookupRangeMap)(&first, &last, source, sources, address);
	if (*source != SOURCE_UNANNOUNCED)
		return last + 1;
	tl_assert(segment);
	first = VG_MAX(first, segment->start);
	last = VG_MIN(last, segment->end);
	if (!announce_file(segment, first, last + 1, NO_FD)) {
		announce(segment, first, last + 1, NO_FD);
		/* Likely a compiler's, which writes through another mapping of the file. */
		if (segment->kind == SkFileC && !maps__is_valgrinds(segment))
			VG_(clo_smc_check) = SMC_CHECK_ALL;
	}
	*source = SOURCE_MEMORY;
	set_source(first, last + 1 - first, SOURCE_MEMORY);
	return last + 1;
}

static void announce_rest(Addr start, SizeT size)
{
	UWord source;

	for (Addr at = start; at < start + size && VG_(am_find_nsegment)(at);)
		at = find_source(at, &source);
}

void maps__publish_code(Addr start, SizeT size)
{
	for (Addr at = start, end = start + size, next; at < end; at = next) {
		UWord source;

		next = find_source(at, &source);
		next = VG_MIN(next, end);
		if (source == SOURCE_MEMORY)
			stream__post((struct engine_message){ .type = ENGINE_CODE,
							      .address = at,
							      .payload_size = next - at },
				     (const void *)at);
	}
}

/* Valgrind trusts code in files not to change, which is faster, until we say otherwise. */
static void distrust_files(Addr start, SizeT size)
{
	const NSegment *segment = VG_(am_find_nsegment)(start);

	if (!segment || segment->kind != SkFileC)
		return;
	VG_(clo_smc_check) = SMC_CHECK_ALL;
	VG_(discard_translations)(start, size, "perf-db");
}

void maps__before_syscall(UInt number, const UWord *args)
{
	mapped_fd = number == __NR_mmap ? (Int)args[4] : NO_FD;
	mapped_shared = number == __NR_mmap && args[3] & VKI_MAP_SHARED;
}

static void on_mmap(Addr start, SizeT size, Bool readable, Bool writable, Bool executable,
		    ULong debug_info)
{
	set_source(start, size, SOURCE_UNANNOUNCED);
	if (!executable)
		return;
	if (writable || mapped_shared)
		distrust_files(start, size);
	else
		announce_if_pristine(start, size, mapped_fd);
	announce_rest(start, size);
}

static void on_mprotect(Addr start, SizeT size, Bool readable, Bool writable, Bool executable)
{
	if (executable)
		announce_rest(start, size);
	if (!writable)
		return;
	if (executable)
		distrust_files(start, size);
	for (UWord at = start, first, last, source; at < start + size; at = last + 1) {
		VG_(lookupRangeMap)(&first, &last, &source, sources, at);
		last = VG_MIN(last, start + size - 1);
		if (source == SOURCE_FILE)
			set_source(at, last + 1 - at, SOURCE_MEMORY);
	}
}

static void on_munmap(Addr start, SizeT size)
{
	set_source(start, size, SOURCE_UNANNOUNCED);
}

static void on_mremap(Addr from, Addr to, SizeT size)
{
	set_source(to, size, SOURCE_UNANNOUNCED);
}

/* The engine needs no symbols, and reading them is most of Valgrind's time to start. */
ULong __wrap_vgPlain_di_notify_mmap(Addr address, Bool allow_own_files, Int fd)
{
	return 0;
}

void maps__init(void)
{
	sources = VG_(newRangeMap)(VG_(malloc), "perf-db.sources", VG_(free), SOURCE_UNANNOUNCED);
	VG_(track_new_mem_mmap)(on_mmap);
	VG_(track_change_mem_mprotect)(on_mprotect);
	VG_(track_die_mem_munmap)(on_munmap);
	VG_(track_copy_mem_remap)(on_mremap);
}
