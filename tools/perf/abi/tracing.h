/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The tracefs files that a recording holds. Their text is untrusted. */
#pragma once

struct tracing_format {
	const char *system, *name; /* valid UTF-8, each ending with a NUL */
	unsigned long long id;
	const char *text; /* events/SYSTEM/NAME/format */
	unsigned long size; /* of @text */
};

/* All zeros where a recording has no tracepoints. */
struct tracing_data {
	const struct tracing_format *formats;
	unsigned long format_count;
	const char *printk_formats; /* ends with a NUL; may be NULL */
	unsigned int long_size; /* sizeof(long) on the recording machine */
	_Bool big_endian;
};
