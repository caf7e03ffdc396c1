// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/build_id.h"

#include <elf.h>
#include <elfutils/libdwelf.h>
#include <sha1.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/cursor.h"
#include "base/io.h"
#include "base/macros.h"

char *build_id__format(const struct build_id *id, char text[BUILD_ID_TEXT_SIZE])
{
	text[0] = '\0';
	for (size_t i = 0; i < id->size; i++)
		snprintf(text + 2 * i, 3, "%02x", id->bytes[i]);
	return text;
}

struct build_id build_id__parse(const char *text)
{
	struct build_id id = { 0 };

	for (; id.size < BUILD_ID_MAX && strspn(text, "0123456789abcdefABCDEF") >= 2; text += 2)
		id.bytes[id.size++] = strtoul((char[]){ text[0], text[1], '\0' }, NULL, 16);
	return id;
}

bool build_id__equal(const struct build_id *a, const struct build_id *b)
{
	for (size_t i = 0; i < BUILD_ID_MAX; i++)
		if ((i < a->size ? a->bytes[i] : 0) != (i < b->size ? b->bytes[i] : 0))
			return false;
	return true;
}

struct build_id build_id__from_bytes(const void *bytes, size_t size)
{
	struct build_id id = { .size = min(size, BUILD_ID_MAX) };

	memcpy(id.bytes, bytes, id.size);
	return id;
}

struct build_id build_id__from_notes(const void *bytes, size_t size)
{
	struct cursor notes = cursor__over(bytes, size);
	struct build_id id = { 0 };

	while (notes.left && !id.size) {
		uint64_t owner_size = cursor__u32(&notes), value_size = cursor__u32(&notes);
		uint32_t type = cursor__u32(&notes);
		const char *owner = cursor__take(&notes, (owner_size + 3) & ~3ULL);
		const void *value = cursor__take(&notes, (value_size + 3) & ~3ULL);

		if (owner && value && type == NT_GNU_BUILD_ID && owner_size == 4 &&
		    !memcmp(owner, "GNU", 4))
			id = build_id__from_bytes(value, value_size);
	}
	return id;
}

struct build_id build_id__from_elf(Elf *elf)
{
	const void *bytes;
	ssize_t size = elf ? dwelf_elf_gnu_build_id(elf, &bytes) : 0;

	return size > 0 ? build_id__from_bytes(bytes, size) : (struct build_id){ 0 };
}

void build_id__cache_root(char *path, size_t size)
{
	const char *chosen = getenv("PERF_BUILDID_DIR"), *home = getenv("HOME");

	if (chosen && *chosen)
		snprintf(path, size, "%s", chosen);
	else
		snprintf(path, size, "%s/.debug", home && *home ? home : ".");
}

bool build_id__path(char path[PATH_MAX], const char *root, const struct build_id *id,
		    const char *suffix)
{
	char text[BUILD_ID_TEXT_SIZE];

	build_id__format(id, text);
	return id->size && snprintf(path, PATH_MAX, "%s/.build-id/%.2s/%s%s", root, text, text + 2,
				    suffix) < PATH_MAX;
}

int build_id__from_contents(struct build_id *id, int fd)
{
	uint8_t block[32 << 10];
	uint64_t offset = 0;
	SHA1_CTX sha1;
	ssize_t size;

	SHA1Init(&sha1);
	while ((size = io__read_at(fd, block, sizeof(block), offset)) > 0) {
		SHA1Update(&sha1, block, size);
		offset += size;
	}
	if (size < 0)
		return (int)size;
	SHA1Final(id->bytes, &sha1);
	id->size = SHA1_DIGEST_LENGTH;
	return 0;
}
