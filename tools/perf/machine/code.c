// SPDX-License-Identifier: GPL-2.0-or-later
#include "machine/code.h"

#include <string.h>

#include "base/macros.h"
#include "machine/dso.h"
#include "machine/pokes.h"

size_t code__read(const struct code *code, uint64_t address, uint8_t *bytes, size_t size)
{
	size_t known = dso__read_code(code->dso, address, bytes, size);

	return pokes__overlay(code->patches, address + code->bias, bytes, known, size);
}

bool code__differs(const struct code *code, uint64_t address, const uint8_t *bytes, size_t size)
{
	for (size_t done = 0; done < size;) {
		uint8_t old[256];
		size_t count = code__read(code, address + done, old, min(size - done, sizeof(old)));

		if (memcmp(old, bytes + done, count) != 0)
			return true;
		done += max(count, 1);
	}
	return false;
}

bool code__is_patched(const struct code *code, uint64_t address, size_t size)
{
	return pokes__touch(code->patches, address + code->bias, size);
}
