// SPDX-License-Identifier: GPL-2.0-or-later
#include "engine/process/program.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

bool elf_file__read(struct elf_file *elf)
{
	const Elf64_Ehdr *header = &elf->header;
	bool loads = false;
	long size;

	if (system_call(SYS_pread64, elf->fd, header, sizeof(*header), 0) != sizeof(*header) ||
	    memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
	    engine__is_foreign_elf((const unsigned char *)header) ||
	    (header->e_type != ET_EXEC && header->e_type != ET_DYN) ||
	    header->e_phentsize != sizeof(Elf64_Phdr) || header->e_phnum > ELF_SEGMENTS_MAX)
		return false;
	size = header->e_phnum * sizeof(Elf64_Phdr);
	if (system_call(SYS_pread64, elf->fd, elf->segments, size, header->e_phoff) != size)
		return false;
	for (int i = 0; i < header->e_phnum; i++)
		loads |= elf->segments[i].p_type == PT_LOAD;
	return loads;
}

bool elf_file__read_interpreter(const struct elf_file *elf, char path[PATH_MAX])
{
	path[0] = '\0';
	for (int i = 0; i < elf->header.e_phnum; i++) {
		const Elf64_Phdr *segment = &elf->segments[i];
		long size = segment->p_filesz;

		if (segment->p_type == PT_INTERP)
			return size > 1 && size <= PATH_MAX &&
			       system_call(SYS_pread64, elf->fd, path, size, segment->p_offset) ==
				       size &&
			       path[0] && !path[size - 1];
	}
	return true;
}

static bool may_execute(int folder, const char *path, int flags)
{
	long err = system_call(SYS_faccessat2, folder, path, X_OK, flags | AT_EACCESS);

	/* Older kernels lack it, and some containers forbid it. */
	if (err == -ENOSYS || err == -EPERM)
		err = path[0] ? system_call(SYS_faccessat, folder, path, X_OK) : 0;
	return !err;
}

/* A descriptor that was opened with O_PATH cannot be read, but its name in /proc can. */
static long reopen(int fd)
{
	char path[64], byte;

	if (system_call(SYS_pread64, fd, &byte, 1, 0) >= 0)
		return system_call(SYS_fcntl, fd, F_DUPFD_CLOEXEC, 0);
	text__append_number(text__append(path, "/proc/thread-self/fd/"), fd);
	return system_call(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
}

/* Returns a descriptor, or NO_FD. Only a regular file is opened, since a device might react. */
static int open_executable(int folder, const char *path, int flags, mode_t *mode)
{
	struct stat status = { 0 };
	long fd;

	if (system_call(SYS_newfstatat, folder, path, &status, flags) || !S_ISREG(status.st_mode) ||
	    !may_execute(folder, path, flags))
		return NO_FD;
	*mode = status.st_mode;
	fd = path[0] ? system_call(SYS_openat, folder, path, O_RDONLY | O_CLOEXEC) : reopen(folder);
	return fd < 0 ? NO_FD : fd;
}

static bool is_blank(char character)
{
	return character == ' ' || character == '\t';
}

static char *skip_blanks(char *text)
{
	while (is_blank(*text))
		text++;
	return text;
}

/* A line that is too long is left to the kernel. */
static bool parse_script(struct script *script)
{
	char *end = script->line, *at;

	while (*end && *end != '\n')
		end++;
	if (end >= script->line + SCRIPT_LINE_MAX - 1)
		return false;
	while (is_blank(end[-1]))
		end--;
	*end = '\0';
	script->interpreter = at = skip_blanks(script->line + strlen("#!"));
	while (*at && !is_blank(*at))
		at++;
	script->argument = *at ? skip_blanks(at) : NULL;
	*at = '\0';
	return *script->interpreter;
}

static enum engine_obstacle check_elf(int fd, mode_t mode)
{
	struct elf_file elf = { .fd = fd };
	char interpreter[PATH_MAX];
	bool is_loadable;

	if (mode & (S_ISUID | S_ISGID) ||
	    system_call(SYS_fgetxattr, fd, "security.capability", NULL, 0) > 0)
		return OBSTACLE_PRIVILEGED;
	if (!elf_file__read(&elf) || !elf_file__read_interpreter(&elf, interpreter))
		return OBSTACLE_FOREIGN;
	if (!interpreter[0])
		return OBSTACLE_NONE;
	elf.fd = open_executable(AT_FDCWD, interpreter, 0, &mode);
	if (elf.fd == NO_FD)
		return OBSTACLE_UNREADABLE;
	is_loadable = elf_file__read(&elf);
	system_call(SYS_close, elf.fd);
	return is_loadable ? OBSTACLE_NONE : OBSTACLE_FOREIGN;
}

enum engine_obstacle program__open(struct program *program, int folder, const char *path, int flags)
{
	for (program->script_count = 0;; program->script_count++) {
		struct script script = { .line = "" };
		enum engine_obstacle obstacle;
		mode_t mode = 0;

		program->fd = open_executable(folder, path, flags, &mode);
		if (program->fd == NO_FD)
			return mode & (S_ISUID | S_ISGID) ? OBSTACLE_PRIVILEGED :
							    OBSTACLE_UNREADABLE;
		system_call(SYS_pread64, program->fd, script.line, SCRIPT_LINE_MAX, 0);
		if (!text__after(script.line, "#!")) {
			obstacle = check_elf(program->fd, mode);
			if (obstacle)
				system_call(SYS_close, program->fd);
			return obstacle;
		}
		system_call(SYS_close, program->fd);
		if (program->script_count == SCRIPT_DEPTH_MAX)
			return OBSTACLE_FOREIGN;
		program->scripts[program->script_count] = script;
		if (!parse_script(&program->scripts[program->script_count]))
			return OBSTACLE_FOREIGN;
		path = program->scripts[program->script_count].interpreter;
		folder = AT_FDCWD;
		flags = 0;
	}
}
