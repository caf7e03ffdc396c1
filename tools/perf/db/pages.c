// SPDX-License-Identifier: GPL-2.0-or-later
#include "db/pages.h"

#include <assert.h>
#include <endian.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "base/interrupt.h"
#include "base/io.h"

#define HEADER_PAGE_COUNT_OFFSET 28
/* SQLite locks the bytes from here on, and keeps no data in the page that holds them. */
#define LOCK_BYTE_OFFSET (1ULL << 30)
/* The most that libsqlite3 accepts as it is usually built. */
#define MAX_PAGE_COUNT 1073741823

static int page_file__write(void *context, const void *bytes, size_t size)
{
	struct page_file *file = context;
	uint64_t offset = file->write_offset;

	if (interrupted())
		return -EINTR;
	__atomic_store_n(&file->write_offset, offset + size, __ATOMIC_RELAXED);
	return io__write_at(file->fd, bytes, size, offset);
}

int page_file__open(struct page_file *file, int fd, uint32_t page_size, bool threaded)
{
	struct stat status;

	if (fstat(fd, &status))
		return -errno;
	*file = (struct page_file){
		.fd = fd,
		.page_size = page_size,
		.page_count = status.st_size / page_size,
		.write_offset = status.st_size,
	};
	file->relay = relay__new(page_file__write, file, threaded);
	return file->relay ? 0 : -ENOMEM;
}

static int page_file__grow(struct page_file *file, uint8_t **page)
{
	if (file->page_count == MAX_PAGE_COUNT)
		return -EFBIG;
	if (file->buffered == RELAY_BUFFER_SIZE) {
		int err = relay__pass(file->relay, file->buffered);

		if (err)
			return err;
		file->buffered = 0;
	}
	*page = (uint8_t *)relay__buffer(file->relay) + file->buffered;
	file->buffered += file->page_size;
	file->page_count++;
	return 0;
}

int page_file__add(struct page_file *file, uint8_t **page)
{
	if ((uint64_t)file->page_count * file->page_size == LOCK_BYTE_OFFSET) {
		int err = page_file__grow(file, page);

		if (err)
			return err;
		memset(*page, 0, file->page_size);
	}
	return page_file__grow(file, page);
}

int page_file__replace(struct page_file *file, uint32_t number, const uint8_t *page)
{
	assert(number >= 1 && number <= file->page_count);
	return io__write_at(file->fd, page, file->page_size, (number - 1ULL) * file->page_size);
}

uint64_t page_file__size(const struct page_file *file)
{
	return __atomic_load_n(&file->write_offset, __ATOMIC_RELAXED);
}

int page_file__finish(struct page_file *file)
{
	uint32_t count = htobe32(file->page_count);
	int err = relay__pass(file->relay, file->buffered) ?: relay__drain(file->relay);

	if (err)
		return err;
	return io__write_at(file->fd, &count, sizeof(count), HEADER_PAGE_COUNT_OFFSET);
}

void page_file__close(struct page_file *file)
{
	relay__free(file->relay);
	file->relay = NULL;
}
