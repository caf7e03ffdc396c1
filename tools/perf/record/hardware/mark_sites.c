// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/hardware/mark_sites.h"

#include <ctype.h>
#include <fcntl.h>
#include <gelf.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/cursor.h"
#include "base/io.h"
#include "record/launch/program.h"

#define SDT_OWNER "stapsdt"
#define SDT_NOTE_TYPE 3
/* Later arguments are likely to be the command's input files, and each would cost a run of ldd. */
#define MAX_SEARCHED_ARGUMENTS 32

static const char *take_string(struct cursor *note)
{
	return cursor__c_string(note) ?: "";
}

/* "8@%rdi" and "4@%edi" become "di"; "8@%r12" becomes "r12". */
static bool parse_register(const char *argument, struct mark_site *site)
{
	char name[sizeof(site->text_register)];

	if (sscanf(argument, "%*d@%%%7[a-z0-9]", name) != 1)
		return false;
	strcpy(site->text_register, isdigit((unsigned char)name[1]) ? name : name + 1);
	return true;
}

static bool find_file_offset(Elf *elf, uint64_t address, uint64_t *offset)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		if (segment.p_type == PT_LOAD && segment.p_flags & PF_X &&
		    address - segment.p_vaddr < segment.p_filesz) {
			*offset = address - segment.p_vaddr + segment.p_offset;
			return true;
		}
	}
	return false;
}

/* A note holds three addresses (probe, base, semaphore), the provider, the name and the operands. */
static bool parse_note(Elf *elf, struct cursor note, struct mark_site *site)
{
	size_t word = gelf_getclass(elf) == ELFCLASS32 ? 4 : 8;
	uint64_t address = cursor__uint(&note, word);

	cursor__take(&note, 2 * word);
	return !strcmp(take_string(&note), "perf_db") && !strcmp(take_string(&note), "mark") &&
	       parse_register(take_string(&note), site) &&
	       find_file_offset(elf, address, &site->offset);
}

static int scan_notes(struct mark_sites *sites, int fd, Elf *elf, Elf_Data *data)
{
	size_t next = 0, owner, body;
	GElf_Nhdr header;

	while ((next = gelf_getnote(data, next, &header, &owner, &body))) {
		const char *bytes = data->d_buf;
		struct mark_site site = { .fd = fd };

		if (header.n_type == SDT_NOTE_TYPE && header.n_namesz == sizeof(SDT_OWNER) &&
		    !memcmp(bytes + owner, SDT_OWNER, sizeof(SDT_OWNER)) &&
		    parse_note(elf, cursor__over(bytes + body, header.n_descsz), &site) &&
		    vector__push(&sites->sites, site))
			return -ENOMEM;
	}
	return 0;
}

static int scan_sections(struct mark_sites *sites, int fd)
{
	Elf_Scn *section = NULL;
	Elf *elf;
	int err;

	elf_version(EV_CURRENT);
	elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
	err = elf_kind(elf) == ELF_K_ELF ? 0 : -ENOEXEC;
	while (!err && (section = elf_nextscn(elf, section))) {
		GElf_Shdr header;

		if (gelf_getshdr(section, &header) && header.sh_type == SHT_NOTE)
			err = scan_notes(sites, fd, elf, elf_getdata(section, NULL));
	}
	elf_end(elf);
	return err;
}

/* -EEXIST for a file that was scanned before; -ENOEXEC for one that is not ELF. */
static int scan_file(struct mark_sites *sites, const char *path)
{
	size_t known_sites = sites->sites.count;
	struct stat status;
	int fd, err;

	if (stat(path, &status))
		return -errno;
	if (!S_ISREG(status.st_mode))
		return -ENOEXEC;
	vector__for_each(file, &sites->files)
		if (file->device == status.st_dev && file->inode == status.st_ino)
			return -EEXIST;
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return -errno;
	err = vector__push(&sites->files, (struct marked_file){ -1, status.st_dev, status.st_ino });
	if (!err)
		err = scan_sections(sites, fd);
	if (sites->sites.count > known_sites)
		vector__last(&sites->files)->fd = fd;
	else
		close(fd);
	return err;
}

/* The output of ldd, which knows the loader's search rules; NULL if it cannot be had. */
static FILE *list_libraries(const char *path)
{
	char *argv[] = { "ldd", "--", (char *)path, NULL };
	posix_spawn_file_actions_t actions;
	int fd = io__scratch_file(NULL);
	pid_t child;

	if (fd < 0)
		return NULL;
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, fd, STDOUT_FILENO);
	posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
	if (!posix_spawnp(&child, argv[0], &actions, NULL, argv, environ))
		waitpid(child, NULL, 0);
	posix_spawn_file_actions_destroy(&actions);
	lseek(fd, 0, SEEK_SET);
	return fdopen(fd, "r");
}

static int scan_with_libraries(struct mark_sites *sites, const char *path)
{
	char line[2 * PATH_MAX];
	int err = scan_file(sites, path);
	FILE *list = err ? NULL : list_libraries(path);

	if (!list)
		return err == -EEXIST ? 0 : err;
	/* A line is "\tNAME => PATH (0xADDRESS)", or "\tPATH (0xADDRESS)". */
	while (!err && fgets(line, sizeof(line), list)) {
		char *arrow = strstr(line, " => "), *address = strrchr(line, '(');

		if (!address || address == line)
			continue;
		address[-1] = '\0';
		if (scan_file(sites, arrow ? arrow + strlen(" => ") : line + 1) == -ENOMEM)
			err = -ENOMEM;
	}
	fclose(list);
	return err;
}

int mark_sites__add_file(struct mark_sites *sites, const char *path, struct error *error)
{
	int err = scan_with_libraries(sites, path);

	if (err)
		error__describe(error, "%s: %s", path,
				err == -ENOEXEC ? "not an ELF file" : strerror(-err));
	return err;
}

static bool find_program(const char *word, char path[PATH_MAX])
{
	struct error ignored = { 0 };

	if (!program__find(path, word, &ignored))
		return true;
	snprintf(path, PATH_MAX, "%s", word);
	return !access(path, X_OK);
}

/* An argument may be a shell's command line, so each of its words is tried too. */
static int scan_argument(struct mark_sites *sites, const char *argument)
{
	static const char separators[] = " \t\n;&|()<>'\"";
	char path[PATH_MAX], word[PATH_MAX];

	if (find_program(argument, path))
		return scan_with_libraries(sites, path) == -ENOMEM ? -ENOMEM : 0;
	while (*(argument += strspn(argument, separators))) {
		int length = (int)strcspn(argument, separators);

		snprintf(word, sizeof(word), "%.*s", length, argument);
		if (find_program(word, path) && scan_with_libraries(sites, path) == -ENOMEM)
			return -ENOMEM;
		argument += length;
	}
	return 0;
}

int mark_sites__add_command(struct mark_sites *sites, char *const *command)
{
	int err = 0;

	for (size_t i = 0; i < MAX_SEARCHED_ARGUMENTS && command[i] && !err; i++)
		err = scan_argument(sites, command[i]);
	return err;
}

void mark_sites__free(struct mark_sites *sites)
{
	vector__for_each(file, &sites->files)
		if (file->fd >= 0)
			close(file->fd);
	vector__free(&sites->files);
	vector__free(&sites->sites);
}
