/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the libFuzzer targets share. */
#pragma once

#include <stdlib.h>
#include <sys/mman.h>

#include "base/io.h"
#include "data/read/recording.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

/* NULL if the reader refuses the bytes. */
static inline struct recording *open_bytes(const uint8_t *bytes, size_t size, struct error *error)
{
	int fd = memfd_create("input", MFD_CLOEXEC);
	struct recording *recording = NULL;

	if (fd < 0 || io__write(fd, bytes, size))
		abort();
	if (recording__open_fd(&recording, fd, "input", error) && !error->message[0])
		abort();
	return recording;
}

/* Lets the sanitizer see whether all of it may be read. */
static inline void touch(const void *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++)
		(void)((const volatile uint8_t *)bytes)[i];
}
