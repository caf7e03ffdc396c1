/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a recording keeps of tracefs, split into its files. None of the text is checked. */
#pragma once

struct tracing_format {
	const char *system, *name; /* valid text */
	unsigned long long id;
	const char *text; /* events/SYSTEM/NAME/format */
	unsigned long size;
};

/* All zeros where a recording has no tracepoints. */
struct tracing_data {
	const struct tracing_format *formats;
	unsigned long format_count;
	const char *printk_formats; /* ends with a NUL; may be NULL */
	unsigned int long_size;
	_Bool big_endian;
};
