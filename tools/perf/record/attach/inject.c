// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/attach/inject.h"

#include <elf.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/pidfd.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/regular_file.h"
#include "record/launch/program.h"

#define STACK_SIZE (64 << 10)
#define IMAGE_SIZE_MAX (64 << 20)

/* Our copy of the start of the mapping. A stack and the engine's image follow it. */
struct head {
	struct attachment attachment;
	struct attached_thread threads[]; /* and then the mappings */
};

static uint64_t whole_pages(uint64_t size)
{
	return (size + PAGE_SIZE - 1) & PAGE_MASK;
}

static int copy_segment(struct engine_image *image, const Elf64_Phdr *segment, const char *file,
			size_t size)
{
	if (segment->p_offset > size || segment->p_filesz > size - segment->p_offset ||
	    segment->p_filesz > segment->p_memsz || segment->p_vaddr > IMAGE_SIZE_MAX ||
	    segment->p_memsz > IMAGE_SIZE_MAX - segment->p_vaddr)
		return -ENOEXEC;
	memcpy(image->bytes + segment->p_vaddr, file + segment->p_offset, segment->p_filesz);
	image->file_size = max(image->file_size, segment->p_vaddr + segment->p_filesz);
	image->memory_size = max(image->memory_size, segment->p_vaddr + segment->p_memsz);
	return 0;
}

static int copy_segments(struct engine_image *image, const char *file, size_t size)
{
	const Elf64_Ehdr *header = (const Elf64_Ehdr *)file;
	const Elf64_Phdr *segments = (const Elf64_Phdr *)(header + 1);
	int err = 0;

	if (size < sizeof(*header) || header->e_phoff != sizeof(*header) ||
	    header->e_phnum > (size - sizeof(*header)) / sizeof(*segments))
		return -ENOEXEC;
	image->entry = header->e_entry;
	for (size_t i = 0; !err && i < header->e_phnum; i++)
		if (segments[i].p_type == PT_LOAD)
			err = copy_segment(image, &segments[i], file, size);
	return err;
}

int engine_image__load(struct engine_image *image, const char *path, struct error *error)
{
	char *file = NULL;
	size_t size;
	int err = read_regular_file(path, &file, &size);

	*image = (struct engine_image){ .bytes = calloc(1, IMAGE_SIZE_MAX) };
	if (!err)
		err = image->bytes ? copy_segments(image, file, size) : -ENOMEM;
	free(file);
	return err ? error__set(error, err, "%s: %s", path, strerror(-err)) : 0;
}

static size_t head_size(const struct target *target, const struct target_code *code)
{
	return sizeof(struct head) + target->threads.count * sizeof(struct attached_thread) +
	       code->mappings.count * sizeof(struct attached_mapping);
}

static void put_leader_first(struct target *target)
{
	struct target_thread *leader = target__find_thread(target, target->pid), saved = *leader;

	*leader = target->threads.items[0];
	target->threads.items[0] = saved;
}

static int describe_process(struct head *head, const struct target *target,
			    const struct target_code *code)
{
	struct attached_mapping *mappings = (void *)(head->threads + target->threads.count);
	struct attachment *attachment = &head->attachment;
	struct task_status status = proc__status(target->pid);
	int err = getrandom(&attachment->token, sizeof(attachment->token), 0) < 0 ? -errno : 0;

	memcpy(attachment->name, status.name, sizeof(attachment->name));
	attachment->keeper_pid = status.namespace_depth > 1 ? 0 : getpid();
	attachment->thread_count = target->threads.count;
	attachment->mapping_count = code->mappings.count;
	for (size_t i = 0; i < code->mappings.count; i++)
		mappings[i] = code->mappings.items[i].attached;
	for (size_t i = 0; !err && i < target->threads.count; i++)
		err = target_thread__get_state(target, &target->threads.items[i],
					       &head->threads[i].state);
	return err;
}

static int copy_socket(struct injection *injection, pid_t pid, int number, struct error *error)
{
	int process = pidfd_open(pid, 0), err = 0, on = 1;

	injection->socket = process < 0 ? -1 : pidfd_getfd(process, number, 0);
	if (injection->socket < 0)
		err = error__from_errno(
			error,
			"pidfd_getfd, which needs Linux 5.6 and in a container --cap-add SYS_PTRACE");
	else
		setsockopt(injection->socket, SOL_SOCKET, SO_PASSCRED, &on, sizeof(on));
	if (process >= 0)
		close(process);
	return err;
}

/* Afterwards @head has what the engine wrote. */
static int prepare_engine(const struct injection *injection, struct target *target,
			  struct head *head, size_t size)
{
	const struct engine_place *place = &injection->place;
	const struct engine_image *image = injection->image;
	struct native_state start = native_state__for_call(place->image + image->entry,
							   place->address, place->image);
	int err;

	head->attachment.address = place->address;
	head->attachment.image = place->image;
	head->attachment.threads = place->address + offsetof(struct head, threads);
	head->attachment.mappings = head->attachment.threads +
				    target->threads.count * sizeof(*head->threads);
	err = target__write(target, place->address, head, size) ?:
		      target__write(target, place->image, image->bytes, image->file_size);
	if (!err)
		err = target__run(target->threads.items, &start);
	return err ?: target__read(target, place->address, head, size);
}

static void start_threads(const struct target *target, const struct head *head)
{
	for (size_t i = 0; i < target->threads.count; i++) {
		struct native_state start = native_state__for_call(
			head->attachment.thread_entry,
			head->attachment.threads + i * sizeof(*head->threads),
			head->threads[i].stack_top);

		target_thread__set_state(&target->threads.items[i], &start);
	}
}

static int load_and_start(struct injection *injection, struct target *target, struct head *head,
			  size_t size, struct error *error)
{
	const struct attachment *attachment = &head->attachment;
	int err = prepare_engine(injection, target, head, size);

	if (!err && attachment->obstacle)
		err = error__set(error, -ENOTSUP, "%s", obstacle__describe(attachment->obstacle));
	if (!err)
		err = copy_socket(injection, target->pid, attachment->recorder_socket, error);
	if (!err)
		start_threads(target, head);
	else if (attachment->unload_entry)
		release__unload(target, &injection->place, attachment);
	return err;
}

static int map_and_start(struct injection *injection, struct target *target,
			 const struct target_code *code, struct head *head, struct error *error)
{
	uint64_t instruction = target_code__find_syscall(code, target);
	size_t size = head_size(target, code), image_at = whole_pages(size) + STACK_SIZE;
	uint64_t args[6] = { 0, image_at + whole_pages(injection->image->memory_size),
			     PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS,
			     UINT64_MAX };
	long address = instruction ?
			       target__call(target->threads.items, instruction, SYS_mmap, args) :
			       -ENOEXEC;
	int err;

	if (address == -EACCES || address == -EPERM)
		return error__set(
			error, -ENOTSUP,
			"it may not have writable code, which the software engine needs; restart it without MemoryDenyWriteExecute or the like");
	if (address == -ENOMEM || address == -EAGAIN)
		return error__set(error, -ENOTSUP, "%s", obstacle__describe(OBSTACLE_RESOURCES));
	if (address < 0)
		return (int)address;
	injection->place = (struct engine_place){ address, address + image_at,
						  head->attachment.token };
	head->attachment.size = args[1];
	err = load_and_start(injection, target, head, size, error);
	if (err && !head->attachment.unload_entry)
		target__call(target->threads.items, instruction, SYS_munmap,
			     (uint64_t[6]){ address, args[1] });
	return err;
}

int inject__engine(struct injection *injection, struct target *target,
		   const struct target_code *code, struct error *error)
{
	struct head *head = calloc(1, head_size(target, code));
	int err;

	put_leader_first(target);
	err = head ? describe_process(head, target, code) : -ENOMEM;
	if (!err) {
		struct native_state leader = head->threads[0].state;

		err = map_and_start(injection, target, code, head, error);
		if (err)
			target_thread__set_state(&target->threads.items[0], &leader);
	}
	free(head);
	return err;
}
