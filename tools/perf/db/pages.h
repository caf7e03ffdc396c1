/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Adds pages to the end of an SQLite file. The first page of a file has the number 1. */
#pragma once

#include <stdint.h>

#include "db/relay.h"

struct page_file {
	int fd;
	uint32_t page_size, page_count;
	struct relay *relay;
	size_t buffered; /* bytes in the relay's buffer */
	uint64_t write_offset; /* belongs to the relay's consumer */
};

int page_file__open(struct page_file *file, int fd, uint32_t page_size, bool threaded);
/* The caller fills *@page, all of it, before the next call. Its number is then page_count. */
int page_file__add(struct page_file *file, uint8_t **page);
/* Replaces one of the pages that were there when the file was opened. */
int page_file__replace(struct page_file *file, uint32_t number, const uint8_t *page);
/* Writes what is left, and the number of pages into the file's header. */
int page_file__finish(struct page_file *file);
void page_file__close(struct page_file *file);
