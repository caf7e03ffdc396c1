/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include <libelf.h>
#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define BUILD_ID_MAX 20
#define BUILD_ID_TEXT_SIZE (BUILD_ID_MAX * 2 + 1)

struct build_id {
	uint8_t bytes[BUILD_ID_MAX];
	uint8_t size; /* 0: there is none */
};

char *build_id__format(const struct build_id *id, char text[BUILD_ID_TEXT_SIZE]);
/* From hexadecimal, as far as @text is that. */
struct build_id build_id__parse(const char *text);
/* Older recorders pad a short id with zeros, so padding does not count. */
bool build_id__equal(const struct build_id *a, const struct build_id *b);
/* A longer id is cut, as perf cuts it. */
struct build_id build_id__from_bytes(const void *bytes, size_t size);
/* The id among ELF notes, if there is one. */
struct build_id build_id__from_notes(const void *bytes, size_t size);
/* The id of an ELF file, if there is one. @elf may be NULL. */
struct build_id build_id__from_elf(Elf *elf);
/* The root of perf's build-id cache: $PERF_BUILDID_DIR, or ~/.debug. */
void build_id__cache_root(char *path, size_t size);
/* ROOT/.build-id/xx/rest, and then @suffix. False if there is no id, or no room. */
bool build_id__path(char path[PATH_MAX], const char *root, const struct build_id *id,
		    const char *suffix);
/* A substitute id for a file that has none: the SHA-1 of its bytes. 0 or -errno. */
int build_id__from_contents(struct build_id *id, int fd);
