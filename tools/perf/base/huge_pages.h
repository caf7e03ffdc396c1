/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include <stddef.h>

#define HUGE_PAGE_SIZE (2UL << 20)

/*
 * Like malloc(), but a large block is in huge pages where the kernel has them. Those take
 * far fewer page faults and TLB entries. free() releases it.
 */
void *huge_pages__alloc(size_t size);
