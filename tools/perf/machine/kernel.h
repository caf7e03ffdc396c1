/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Loads the dsos of the kernel and its modules. */
#pragma once

#include "machine/contents.h"
#include "machine/sources.h"

/*
 * 'perf record --kcore' makes the recording a folder, with copies of kallsyms and kcore in
 * kcore_dir. Finds that kallsyms for the host (a negative @pid) or a guest.
 */
bool kernel__find_kcore_dir(char kallsyms[PATH_MAX], const char *recording, int32_t pid);

int kernel__load(struct dso_contents *kernel, const struct dso_sources *sources,
		 const struct build_id *id, const struct kernel_anchor *anchor);
/* @kernel has been loaded. @name is "[module]". */
int kernel__load_module(struct dso_contents *module, const struct dso_contents *kernel,
			const char *name);
