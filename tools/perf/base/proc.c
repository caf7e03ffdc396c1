// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/proc.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/regular_file.h"
#include "base/text.h"

#define START_TIME_FIELD 22 /* of /proc/PID/stat */

int proc__open(pid_t tid, const char *name, int flags)
{
	char path[64];
	int fd;

	snprintf(path, sizeof(path), "/proc/%d/%s", tid, name);
	fd = open(path, flags | O_CLOEXEC);
	return fd < 0 ? -errno : fd;
}

FILE *proc__open_text(pid_t tid, const char *name)
{
	int fd = proc__open(tid, name, O_RDONLY);
	FILE *file = fd < 0 ? NULL : fdopen(fd, "r");

	if (!file && fd >= 0)
		close(fd);
	return file;
}

bool proc__read_line(char *line, size_t size, const char *path_format, ...)
{
	char path[PATH_MAX];
	va_list arguments;
	FILE *file;
	bool found;

	va_start(arguments, path_format);
	vsnprintf(path, sizeof(path), path_format, arguments);
	va_end(arguments);
	file = fopen(path, "re");
	found = file && fgets(line, (int)size, file);
	if (file)
		fclose(file);
	line[found ? strcspn(line, "\n") : 0] = '\0';
	return found;
}

long proc__read_number(const char *path, long fallback)
{
	char line[32];

	return proc__read_line(line, sizeof(line), "%s", path) ? strtol(line, NULL, 10) : fallback;
}

/* The line has an id for each namespace, from ours to the thread's own. */
static void take_namespace_ids(struct task_status *status, const char *ids)
{
	for (int length; ids && sscanf(ids, "%d%n", &status->own_tid, &length) == 1; ids += length)
		status->namespace_depth++;
}

struct task_status proc__status(pid_t tid)
{
	FILE *file = proc__open_text(tid, "status");
	struct task_status status = { .own_tid = file ? tid : 0 };
	char line[256];

	while (file && fgets(line, sizeof(line), file)) {
		uint64_t signals;

		sscanf(line, "Name:%*c%15[^\n]", status.name);
		sscanf(line, "State: %c", &status.state);
		sscanf(line, "Tgid: %d", &status.pid);
		sscanf(line, "PPid: %d", &status.parent);
		sscanf(line, "TracerPid: %d", &status.tracer);
		sscanf(line, "Uid: %*u %u", &status.user);
		sscanf(line, "Seccomp: %d", &status.seccomp_mode);
		sscanf(line, "Seccomp_filters: %d", &status.seccomp_filters);
		take_namespace_ids(&status, text__after(line, "NSpid:"));
		status.has_memory |= !!text__after(line, "VmSize:");
		status.has_shadow_stack |= !!text__after(line, "x86_Thread_features:\tshstk");
		if (sscanf(line, "SigCgt: %" SCNx64, &signals) == 1 ||
		    sscanf(line, "SigIgn: %" SCNx64, &signals) == 1)
			status.handled_signals |= signals;
	}
	if (file)
		fclose(file);
	return status;
}

time_t proc__start_time(pid_t pid)
{
	FILE *file = proc__open_text(pid, "stat");
	char line[1024] = "";
	const char *field;

	if (!file)
		return 0;
	/* The name, which is the second field, may hold spaces. */
	field = fread(line, 1, sizeof(line) - 1, file) ? strrchr(line, ')') : NULL;
	fclose(file);
	for (int number = 2; field && number < START_TIME_FIELD; number++)
		field = strchr(field + 1, ' ');
	if (!field)
		return 0;
	return boot_time() + strtol(field, NULL, 10) / sysconf(_SC_CLK_TCK) - 1;
}

bool pids__have(const struct pids *pids, pid_t pid)
{
	vector__for_each(item, pids)
		if (*item == pid)
			return true;
	return false;
}

static int list_ids(const char *path, struct pids *found)
{
	DIR *folder = opendir(path);
	const struct dirent *entry;
	int err = 0;

	if (!folder)
		return -errno;
	while (!err && (entry = readdir(folder))) {
		pid_t id = (pid_t)strtol(entry->d_name, NULL, 10);

		if (id)
			err = vector__push(found, id);
	}
	closedir(folder);
	return err;
}

int proc__processes(struct pids *found)
{
	return list_ids("/proc", found);
}

int proc__threads(pid_t pid, struct pids *found)
{
	char path[32];

	snprintf(path, sizeof(path), "/proc/%d/task", pid);
	return list_ids(path, found);
}

int proc__children(pid_t pid, struct pids *found)
{
	struct pids tids = { 0 };
	char name[40];
	int err = 0;

	proc__threads(pid, &tids);
	vector__for_each(tid, &tids) {
		FILE *list;

		snprintf(name, sizeof(name), "task/%d/children", *tid);
		list = proc__open_text(pid, name);
		for (pid_t child; list && !err && fscanf(list, "%d", &child) == 1;)
			err = vector__push(found, child);
		if (list)
			fclose(list);
	}
	vector__free(&tids);
	return err;
}

int proc__read_maps(pid_t tid, int (*take)(void *context, const struct proc_mapping *mapping),
		    void *context)
{
	FILE *maps = proc__open_text(tid, "maps");
	char line[PATH_MAX + 128], mode[5];
	int err = 0;

	if (!maps)
		return -errno;
	while (!err && fgets(line, sizeof(line), maps)) {
		struct proc_mapping mapping;
		int name_at = 0;
		uint64_t end;

		line[strcspn(line, "\n")] = '\0';
		if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %*s %" SCNu64 " %n",
			   &mapping.start, &end, mode, &mapping.offset, &mapping.inode,
			   &name_at) != 5)
			continue;
		mapping.size = end - mapping.start;
		mapping.prot = (mode[0] == 'r' ? PROT_READ : 0) |
			       (mode[1] == 'w' ? PROT_WRITE : 0) | (mode[2] == 'x' ? PROT_EXEC : 0);
		mapping.is_shared = mode[3] == 's';
		mapping.name = line + name_at;
		err = take(context, &mapping);
	}
	fclose(maps);
	return err;
}

static int open_if_inode(const char *path, uint64_t inode)
{
	struct stat status;

	return !stat(path, &status) && status.st_ino == inode ? open_regular_file(path) : -ENOENT;
}

int proc__open_mapped_file(pid_t pid, const struct proc_mapping *mapping)
{
	char path[PATH_MAX];
	int fd;

	if (mapping->name[0] != '/')
		return -ENOENT;
	/* Only root may open this one. */
	text__format_path(path, "/proc/%d/map_files/%" PRIx64 "-%" PRIx64, pid, mapping->start,
			  mapping->start + mapping->size);
	fd = open_regular_file(path);
	/* The name of a deleted file has a suffix, and so finds nothing. */
	if (fd < 0 && !text__format_path(path, "/proc/%d/root%s", pid, mapping->name))
		fd = open_regular_file(path);
	if (fd < 0 && !text__format_path(path, "/proc/%d/exe", pid))
		fd = open_if_inode(path, mapping->inode);
	/* After a chroot, the name starts at our root. */
	return fd < 0 ? open_if_inode(mapping->name, mapping->inode) : fd;
}
