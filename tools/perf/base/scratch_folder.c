// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/scratch_folder.h"

#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/io.h"
#include "base/text.h"

#define OPEN_FOLDERS_MAX 8

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
	(void)status, (void)type, (void)place;
	remove(path);
	return 0;
}

/* Freeing a large file is slow. Held open, it is freed only after all the names are gone. */
static int hold_and_remove_entry(const char *path, const struct stat *status, int type,
				 struct FTW *place)
{
	open(path, O_PATH | O_NOFOLLOW);
	return remove_entry(path, status, type, place);
}

static _Noreturn void guard(const char *path, int socket)
{
	sigset_t all;
	char dismissed;

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, NULL);
	/* So that "killall perf-db" spares it. */
	prctl(PR_SET_NAME, "folder-guard");
	/* It must not hold anyone's pipe open. */
	dup2(socket, STDIN_FILENO);
	closefrom(STDIN_FILENO + 1);
	if (read(STDIN_FILENO, &dismissed, 1) == 0)
		nftw(path, hold_and_remove_entry, OPEN_FOLDERS_MAX, FTW_DEPTH | FTW_PHYS);
	_exit(0);
}

/* The guard is neither our child nor in our process group, so it outlives a kill of either. */
static int start_guard(struct scratch_folder *folder)
{
	int sockets[2], err;
	pid_t child;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets))
		return -errno;
	child = fork();
	if (!child) {
		close(sockets[0]);
		setsid();
		if (!fork())
			guard(folder->path, sockets[1]);
		_exit(0);
	}
	err = child < 0 ? -errno : 0;
	close(sockets[1]);
	if (err) {
		close(sockets[0]);
		return err;
	}
	waitpid(child, NULL, 0);
	folder->guard = sockets[0];
	return 0;
}

int scratch_folder__make(struct scratch_folder *folder, const char *prefix, struct error *error)
{
	int err = text__format_path(folder->path, "%s.XXXXXX", prefix);

	if (err)
		return err;
	if (!mkdtemp(folder->path))
		return error__from_errno(error, "%s", prefix);
	err = start_guard(folder);
	if (err)
		rmdir(folder->path);
	return err;
}

int scratch_folder__make_for(struct scratch_folder *folder, const char *name, char file[PATH_MAX],
			     struct error *error)
{
	char prefix[PATH_MAX];
	int err = text__format_path(prefix, "%s/perf-db", io__temporary_folder()) ?:
			  scratch_folder__make(folder, prefix, error);

	if (err)
		return err;
	err = text__format_path(file, "%s/%s", folder->path, name);
	if (err)
		scratch_folder__close(folder, false);
	return err;
}

void scratch_folder__close(struct scratch_folder *folder, bool keep)
{
	if (!keep)
		nftw(folder->path, remove_entry, OPEN_FOLDERS_MAX, FTW_DEPTH | FTW_PHYS);
	send(folder->guard, "", 1, MSG_NOSIGNAL);
	close(folder->guard);
}
