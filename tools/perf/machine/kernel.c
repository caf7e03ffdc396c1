// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The kernel's names come from vmlinux or from kallsyms, and those of modules
 * from kallsyms. Each module is loaded at its own random address, so modules are
 * named only if kallsyms is from the same boot as the recording.
 *
 * The kernel patches itself at boot, so the code in vmlinux is not quite what
 * was executed. kcore has the real bytes, and is preferred.
 */
#include "machine/kernel.h"

#include <errno.h>
#include <unistd.h>

#include "base/text.h"
#include "machine/elf/elf_symbols.h"

bool kernel__find_kcore_dir(char kallsyms[PATH_MAX], const char *recording, int32_t pid)
{
	const char *name = basename(recording);
	char folder[32] = "kcore_dir";

	if (pid >= 0)
		snprintf(folder, sizeof(folder), "kcore_dir__%d", pid);
	if (!text__format_path(kallsyms, "%s/%s/kallsyms", recording, folder) &&
	    !access(kallsyms, F_OK))
		return true;
	/* The user may have named the file of records inside the folder. */
	return !strcmp(name, "data") &&
	       !text__format_path(kallsyms, "%.*s%s/kallsyms", (int)(name - recording), recording,
				  folder) &&
	       !access(kallsyms, F_OK);
}

static int find_kallsyms(struct kallsyms **found, const struct dso_sources *sources,
			 const struct build_id *id, const struct kernel_anchor *anchor)
{
	char cached[PATH_MAX];
	int err = -ENOENT;

	if (sources->kallsyms)
		return kallsyms__read(found, sources->kallsyms, anchor);
	if (sources->is_host && locate__is_running_kernel(&sources->paths, id))
		err = kallsyms__read(found, "/proc/kallsyms", anchor);
	if (err && build_id__path(cached, sources->paths.cache, id, "/kallsyms") &&
	    !kallsyms__read(found, cached, anchor))
		return 0;
	return err;
}

static int open_vmlinux(struct dso_contents *kernel, const struct dso_sources *sources,
			const struct build_id *id, const struct kernel_anchor *anchor)
{
	uint64_t linked_at;
	int err;

	if (sources->vmlinux)
		err = elf_file__open(&kernel->binary, sources->vmlinux, id);
	else
		err = locate__vmlinux(&sources->paths, id, &kernel->binary);
	if (err)
		return err;
	linked_at = elf_symbols__value(&kernel->binary, anchor->name);
	if (linked_at && anchor->address)
		kernel->bias = anchor->address - linked_at;
	return 0;
}

int kernel__load(struct dso_contents *kernel, const struct dso_sources *sources,
		 const struct build_id *id, const struct kernel_anchor *anchor)
{
	int kallsyms_err = find_kallsyms(&kernel->kallsyms, sources, id, anchor);
	int err = open_vmlinux(kernel, sources, id, anchor);

	/* vmlinux has sizes, so its names are better, unless a kallsyms was given. */
	if (!err && (!sources->kallsyms || kallsyms_err))
		err = elf_symbols__add(&kernel->symbols, &kernel->binary, kernel->bias);
	if (kernel->symbols.entries.count)
		return err;
	if (kernel->kallsyms)
		return kallsyms__add_symbols(kernel->kallsyms, NULL, &kernel->symbols);
	return sources->vmlinux && err ? err : kallsyms_err;
}

int kernel__load_module(struct dso_contents *module, const struct dso_contents *kernel,
			const char *name)
{
	if (!kernel->kallsyms || kallsyms__has_moved(kernel->kallsyms))
		return -ENOENT;
	return kallsyms__add_symbols(kernel->kallsyms, name, &module->symbols);
}
