// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/code_digest.h"

#include <gelf.h>
#include <lzma.h>

#include "base/macros.h"

uint64_t code_digest__of(Elf *elf)
{
	size_t size;
	const uint8_t *image = (const uint8_t *)elf_rawfile(elf, &size);
	uint64_t digest = 0;
	GElf_Phdr segment;

	for (int i = 0; image && gelf_getphdr(elf, i, &segment); i++) {
		uint64_t start, end;

		if (segment.p_type != PT_LOAD || !(segment.p_flags & PF_X) ||
		    segment.p_offset > size)
			continue;
		/* The ELF header may be in the segment, and strip rewrites it. */
		start = max(segment.p_offset, sizeof(Elf64_Ehdr));
		end = segment.p_offset + min(segment.p_filesz, size - segment.p_offset);
		digest = lzma_crc64((const uint8_t *)&segment.p_offset, sizeof(segment.p_offset),
				    digest);
		if (start < end)
			digest = lzma_crc64(image + start, end - start, digest);
	}
	return digest;
}
