// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/attach/keeper.h"

#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "record/attach/messages.h"
#include "record/attach/serve.h"
#include "record/launch/packet.h"

/* It does not match "pkill perf-db", after which the keeper has work to do. */
#define KEEPER_NAME "engine-keeper"

void found_process__free(struct found_process *found)
{
	vector__for_each(thread, &found->threads)
		free(thread->frames);
	vector__for_each(file, &found->files)
		if (file->fd >= 0)
			close(file->fd);
	vector__free(&found->threads);
	vector__free(&found->files);
}

static _Noreturn void become_keeper(int socket, const char *engine_path)
{
	sigset_t all;

	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, NULL);
	setsid();
	prctl(PR_SET_NAME, KEEPER_NAME);
	dup2(socket, STDIN_FILENO);
	closefrom(STDIN_FILENO + 1);
	serve__orders(STDIN_FILENO, engine_path);
	_exit(0);
}

int keeper__start(struct keeper *keeper, const char *engine_path, struct error *error)
{
	int ends[2], err;
	pid_t pid;

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		return error__from_errno(error, "socketpair");
	pid = fork();
	if (!pid)
		become_keeper(ends[1], engine_path);
	err = pid < 0 ? error__from_errno(error, "fork") : 0;
	close(ends[1]);
	if (err)
		close(ends[0]);
	else
		*keeper = (struct keeper){ pid, ends[0] };
	return err;
}

static void give_order(const struct keeper *keeper, struct keeper_order order)
{
	if (keeper->pid && order.pid)
		send(keeper->socket, &order, sizeof(order), MSG_NOSIGNAL);
}

static int take_thread(struct found_process *found, const struct keeper_answer *answer, size_t size)
{
	struct found_thread thread = { .own_tid = answer->own_tid,
				       .frames = malloc(size + 1),
				       .frame_count = size / sizeof(*thread.frames) };

	memcpy(thread.name, answer->name, sizeof(thread.name));
	if (!thread.frames || vector__push(&found->threads, thread)) {
		free(thread.frames);
		return -ENOMEM;
	}
	memcpy(thread.frames, answer->frames, size);
	return 0;
}

static int take_mapping(struct found_process *found, const struct keeper_answer *answer, int fd)
{
	int err = fd < 0 ? 0 :
			   vector__push(&found->files, (struct found_file){ answer->address, fd });

	found->mappings_left++;
	found->has_generated_code |= answer->is_generated;
	if (err)
		close(fd);
	return err;
}

/* Reads answers up to a KEEPER_DONE, whose descriptor goes to @fd. */
static int read_answers(const struct keeper *keeper, struct found_process *found, int *fd,
			struct error *error)
{
	const ssize_t header_size = offsetof(struct keeper_answer, frames);
	struct keeper_answer answer;
	struct packet packet = { .parts = { { &answer, sizeof(answer) } } };

	for (int err = 0;;) {
		ssize_t size = packet__receive(keeper->socket, &packet, 0);

		if (size == -EINTR)
			continue;
		if (size < header_size)
			return error__set(error, -EPIPE,
					  "our process " KEEPER_NAME " has been killed");
		if (answer.type == KEEPER_THREAD) {
			err = take_thread(found, &answer, size - header_size) ?: err;
		} else if (answer.type == KEEPER_MAPPING) {
			err = take_mapping(found, &answer, packet.fd) ?: err;
		} else {
			*fd = packet.fd;
			*error = answer.error;
			return answer.err ?: err;
		}
	}
}

static int read_done(const struct keeper *keeper, struct error *error)
{
	struct found_process none = { 0 };
	int fd, err = read_answers(keeper, &none, &fd, error);

	found_process__free(&none);
	return err;
}

int keeper__watch_exec(const struct keeper *keeper, pid_t pid, pid_t own_tid, struct error *error)
{
	give_order(keeper, (struct keeper_order){ ORDER_FOLLOW_EXEC, pid, .own_tid = own_tid });
	return read_done(keeper, error);
}

int keeper__attach_after_exec(const struct keeper *keeper, struct found_process *found,
			      struct error *error)
{
	int socket = -1, err = read_answers(keeper, found, &socket, error);

	if (!err)
		return socket < 0 ? -EMFILE : socket;
	if (socket >= 0)
		close(socket);
	return err;
}

int keeper__attach(const struct keeper *keeper, pid_t pid, struct found_process *found,
		   struct error *error)
{
	give_order(keeper, (struct keeper_order){ ORDER_ATTACH, .pid = pid });
	return keeper__attach_after_exec(keeper, found, error);
}

void keeper__keep_child(const struct keeper *keeper, pid_t pid, pid_t parent)
{
	give_order(keeper, (struct keeper_order){ ORDER_KEEP_CHILD, pid, .parent = parent });
}

void keeper__release(const struct keeper *keeper, pid_t pid)
{
	give_order(keeper, (struct keeper_order){ ORDER_RELEASE, .pid = pid });
}

void keeper__release_all(const struct keeper *keeper)
{
	if (keeper->pid)
		shutdown(keeper->socket, SHUT_WR);
}

void keeper__finish(struct keeper *keeper)
{
	struct error error = { 0 };

	if (!keeper->pid)
		return;
	keeper__release_all(keeper);
	if (read_done(keeper, &error))
		warning("%s", error.message);
	close(keeper->socket);
	waitpid(keeper->pid, NULL, 0);
	*keeper = (struct keeper){ 0 };
}
