// SPDX-License-Identifier: GPL-2.0-or-later
#include "machine/elf/locate.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <lzma.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <sys/utsname.h>

#include "base/code_digest.h"
#include "base/regular_file.h"
#include "machine/elf/debuginfod.h"

#define DEBUG_ROOT "/usr/lib/debug"
#define DELETED " (deleted)"
#define MINI_DEBUG_INFO_MAX (256UL << 20)

/* The state of a search through several places. */
struct search {
	struct elf_file *file; /* open once @err is 0 */
	const struct build_id *id;
	const GElf_Word *crc; /* from the debug link of a file with no build id, or NULL */
	uint64_t code_digest; /* 0 if any code will do */
	bool needs_code; /* a separate debug file will not do */
	int err;
};

static struct search search__for(struct elf_file *file, const struct build_id *id)
{
	return (struct search){ .file = file, .id = id, .err = -ENOENT };
}

static int search__check(const struct search *search)
{
	const struct elf_file *file = search->file;
	struct section section = { 0 };

	if (search->crc && lzma_crc32(file->image, file->size, 0) != *search->crc)
		return -ESTALE;
	while (search->needs_code && elf_file__next_section(file, &section))
		if (section.header.sh_type == SHT_NOBITS && !strcmp(section.name, ".text"))
			return -ENODATA;
	if (search->code_digest && search->code_digest != code_digest__of(file->elf))
		return -EILSEQ;
	return 0;
}

/* Does nothing once a file is found. */
static PRINTF_LIKE(2, 3) void search__try(struct search *search, const char *format, ...)
{
	char path[PATH_MAX];
	va_list arguments;
	int length, err;

	if (!search->err)
		return;
	va_start(arguments, format);
	length = vsnprintf(path, sizeof(path), format, arguments);
	va_end(arguments);
	if (length >= PATH_MAX)
		return;
	err = elf_file__open(search->file, path, search->id);
	if (!err && (err = search__check(search)))
		elf_file__close(search->file);
	if (!err ||
	    (search->err != -ESTALE && search->err != -EILSEQ && err != -ENOENT && err != -ENOTDIR))
		search->err = err;
}

static void search__try_id(struct search *search, const char *prefix, const char *root,
			   const char *suffix)
{
	char path[PATH_MAX];

	if (build_id__path(path, root, search->id, suffix))
		search__try(search, "%s%s", prefix, path);
}

static void search__try_caches(struct search *search, const struct search_paths *paths,
			       const char *name)
{
	search__try_id(search, "", paths->cache, name);
	if (*paths->symfs)
		search__try_id(search, paths->symfs, "/.debug", name);
}

static void search__try_debug_roots(struct search *search, const struct search_paths *paths)
{
	if (*paths->symfs)
		search__try_id(search, paths->symfs, DEBUG_ROOT, ".debug");
	search__try_id(search, "", DEBUG_ROOT, ".debug");
}

/* The last resort. What a server gives is checked like any other file. */
static void search__try_server(struct search *search, char *(*fetch)(const struct build_id *))
{
	char *path = search->err ? fetch(search->id) : NULL;

	if (path)
		search__try(search, "%s", path);
	free(path);
}

int locate__binary(const struct search_paths *paths, const struct wanted_binary *wanted,
		   struct elf_file *file)
{
	const struct build_id *id = wanted->id;
	const char *path = wanted->path;
	struct search search = search__for(file, id);
	int length = strnlen(path, PATH_MAX), kept = length - (int)strlen(DELETED);

	search.needs_code = true;
	search.code_digest = wanted->code_digest;
	/* perf does not replace a cached file with a patched one that has the same id. */
	if (wanted->path_is_current && id->size && !elf_file__open(file, path, id)) {
		search.code_digest = code_digest__of(file->elf);
		elf_file__close(file);
	}
	search__try_caches(&search, paths, "/elf");
	if (path[0] == '[')
		return search.err;
	search__try(&search, "%s%s%s", paths->symfs, *paths->symfs ? "/" : "", path);
	/* A file in any other place is safe to use only if its build id can be checked. */
	if (!id->size)
		return search.err;
	if (kept > 0 && !strcmp(path + kept, DELETED))
		length = kept;
	if (*paths->symfs) {
		const char *name = basename(path);

		search__try(&search, "%s/%.*s", paths->symfs, length, path);
		search__try(&search, "%s/%.*s", paths->symfs, (int)(path + length - name), name);
	}
	search__try(&search, "%.*s", length, path);
	search__try_server(&search, debuginfod__binary);
	return search.err;
}

static bool is_running_release(const struct search_paths *paths)
{
	struct utsname system;

	return !*paths->symfs && !uname(&system) && !strcmp(system.release, paths->os_release);
}

static struct cursor own_vdso(void)
{
	const Elf64_Ehdr *header = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);

	if (!header)
		return cursor__over(NULL, 0);
	return cursor__over(header, header->e_shoff + header->e_shnum * header->e_shentsize);
}

static void search__try_image(struct search *search, struct cursor image)
{
	void *copy = search->err && image.left ? malloc(image.left) : NULL;

	if (copy && !elf_file__adopt(search->file, memcpy(copy, image.at, image.left), image.left,
				     search->id))
		search->err = 0;
}

int locate__vdso(const struct search_paths *paths, const struct build_id *id, struct elf_file *file)
{
	struct search search = search__for(file, id);

	search__try_image(&search, paths->vdso);
	search__try_caches(&search, paths, "/vdso");
	if (id->size || is_running_release(paths))
		search__try_image(&search, own_vdso());
	return search.err;
}

int locate__vmlinux(const struct search_paths *paths, const struct build_id *id,
		    struct elf_file *file)
{
	static const char *const places[] = {
		"%s/boot/vmlinux-%s",
		"%s" DEBUG_ROOT "/boot/vmlinux-%s",
		"%s" DEBUG_ROOT "/lib/modules/%s/vmlinux",
		"%s/lib/modules/%s/build/vmlinux",
	};
	struct search search = search__for(file, id);

	if (!id->size)
		return -ENOENT;
	search__try_caches(&search, paths, "/elf");
	search__try_debug_roots(&search, paths);
	for (size_t i = 0; i < ARRAY_SIZE(places); i++)
		search__try(&search, places[i], paths->symfs, paths->os_release);
	return search.err;
}

static void search__try_link(struct search *search, const char *root, const char *path,
			     const char *link)
{
	int folder = basename(path) - path;

	search__try(search, "%s%.*s%s", root, folder, path, link);
	/* The link may name the stripped binary itself. */
	if (!search->err && !elf_file__has_section(search->file, ".symtab") &&
	    !elf_file__has_dwarf(search->file)) {
		elf_file__close(search->file);
		search->err = -ENOENT;
	}
	search__try(search, "%s%.*s.debug/%s", root, folder, path, link);
	search__try(search, "%s" DEBUG_ROOT "%.*s%s", root, folder, path, link);
}

int locate__debug_file(const struct search_paths *paths, const char *path,
		       const struct elf_file *binary, struct elf_file *file)
{
	struct search search = search__for(file, &binary->build_id);
	const char *link;
	GElf_Word crc;

	search__try_caches(&search, paths, "/debug");
	search__try_debug_roots(&search, paths);
	link = dwelf_elf_gnu_debuglink(binary->elf, &crc);
	if (link && !binary->build_id.size)
		search.crc = &crc;
	if (link && *paths->symfs)
		search__try_link(&search, paths->symfs, path, link);
	if (link)
		search__try_link(&search, "", path, link);
	search__try_server(&search, debuginfod__debug_file);
	return search.err;
}

int locate__shared_debug_file(const struct search_paths *paths, const struct elf_file *debug,
			      struct elf_file *file)
{
	struct build_id id = { 0 };
	struct search search = search__for(file, &id);
	struct section section;
	struct cursor link;
	const char *name;

	if (!elf_file__find_section(debug, ".gnu_debugaltlink", &section))
		return -ENOENT;
	link = elf_file__contents(debug, &section);
	name = cursor__c_string(&link);
	if (!name || !link.left)
		return -ENOENT;
	id = build_id__from_bytes(link.at, link.left);
	search__try_debug_roots(&search, paths);
	if (name[0] == '/')
		search__try(&search, "%s%s", paths->symfs, name);
	else
		search__try(&search, "%.*s%s", (int)(basename(debug->path) - debug->path),
			    debug->path, name);
	search__try_server(&search, debuginfod__debug_file);
	return search.err;
}

int locate__mini_debug_info(const struct elf_file *binary, struct elf_file *file)
{
	struct section section;
	struct cursor packed;

	if (!elf_file__find_section(binary, ".gnu_debugdata", &section))
		return -ENOENT;
	packed = elf_file__contents(binary, &section);
	for (size_t room = 1 << 20; room <= MINI_DEBUG_INFO_MAX; room *= 4) {
		uint64_t memory_limit = MINI_DEBUG_INFO_MAX;
		uint8_t *image = malloc(room);
		size_t read = 0, size = 0;
		lzma_ret status;

		if (!image)
			return -ENOMEM;
		status = lzma_stream_buffer_decode(&memory_limit, 0, NULL, packed.at, &read,
						   packed.left, image, &size, room);
		if (status == LZMA_OK)
			return elf_file__adopt(file, image, size, NULL);
		free(image);
		if (status != LZMA_BUF_ERROR)
			break;
	}
	return -ENOEXEC;
}

bool locate__is_running_kernel(const struct search_paths *paths, const struct build_id *id)
{
	struct build_id running;
	size_t size;
	char *notes;

	if (!id->size)
		return is_running_release(paths);
	if (read_regular_file("/sys/kernel/notes", &notes, &size))
		return false;
	running = build_id__from_notes(notes, size);
	free(notes);
	return build_id__equal(id, &running);
}
