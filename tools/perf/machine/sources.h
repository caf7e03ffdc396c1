/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where the dsos of one machine find their code and names. */
#pragma once

#include "base/hash.h"
#include "machine/elf/locate.h"

struct dso_sources {
	struct search_paths paths;
	bool raw_names; /* symbols are not demangled */
	bool is_host; /* the running kernel may be the one that was recorded */
	const char *kallsyms; /* the user's, or else that in the recording's kcore_dir, or NULL */
	const char *vmlinux; /* the user's, or NULL */
	struct hash code_digests; /* uint64_t, by the hash of a build id's text */
	/* Perf maps that the recording holds, as struct cursor. */
	struct hash maps_by_pid, maps_by_name; /* the second by the hash of a dso's long name */
};
