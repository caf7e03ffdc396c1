/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Adds pages to the end of an SQLite file. The first page of a file has the number 1. */
#pragma once

#include <stdint.h>

#include "db/relay.h"

struct page_file {
	int fd;
	uint32_t page_size;
	uint32_t page_count; /* including those that are not written yet */
	struct relay *relay; /* passes buffers of pages to the thread that writes them */
	size_t buffered; /* bytes in the relay's buffer */
	uint64_t
		write_offset; /* where the next buffer goes; only the relay's consumer changes it */
};

int page_file__open(struct page_file *file, int fd, uint32_t page_size, bool threaded);
/* Adds a page, of number page_count. The caller fills all of *@page before the next call. */
int page_file__add(struct page_file *file, uint8_t **page);
/* Replaces one of the pages that were there when the file was opened. */
int page_file__replace(struct page_file *file, uint32_t number, const uint8_t *page);
/* The bytes written so far. Any thread may ask. */
uint64_t page_file__size(const struct page_file *file);
/* Writes what is left, and the number of pages into the file's header. */
int page_file__finish(struct page_file *file);
void page_file__close(struct page_file *file);
