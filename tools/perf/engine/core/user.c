// SPDX-License-Identifier: GPL-2.0-or-later
#include "engine/core/user.h"

#include "engine/core/switch.h"

bool user__read(void *to, uint64_t from, size_t size)
{
	return !guarded_copy(to, (const void *)from, size);
}

bool user__write(uint64_t to, const void *from, size_t size)
{
	return !guarded_copy((void *)to, from, size);
}

static size_t rest_of_page(uint64_t address)
{
	return PAGE_SIZE - address % PAGE_SIZE;
}

size_t user__read_some(void *to, uint64_t from, size_t size)
{
	size_t done = 0;

	while (done < size) {
		size_t part = min(size - done, rest_of_page(from + done));

		if (!user__read((char *)to + done, from + done, part))
			break;
		done += part;
	}
	return done;
}

bool user__read_string(char *to, uint64_t from, size_t size)
{
	size_t length = 0;

	while (length < size) {
		size_t end = length + min(size - length, min(rest_of_page(from + length), 256UL));

		if (!user__read(to + length, from + length, end - length))
			break;
		for (; length < end; length++)
			if (!to[length])
				return true;
	}
	to[min(length, size - 1)] = '\0';
	return false;
}
