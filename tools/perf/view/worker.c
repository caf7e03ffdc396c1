// SPDX-License-Identifier: GPL-2.0-or-later
#include "view/worker.h"

#include <malloc.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/io.h"

#define WORKER_SOCKET 3

/* Each is followed by @size bytes. A worker is a fork, so a route's address holds in both. */
struct request_header {
	const struct route *route;
	size_t size;
};

struct reply_header {
	size_t status, size;
};

static int read_whole(int fd, void *bytes, size_t size)
{
	ssize_t got = io__read(fd, bytes, size);

	if (got < 0)
		return (int)got;
	return (size_t)got == size ? 0 : -EPIPE;
}

static int answer_next(struct context *context)
{
	struct request request = {};
	struct request_header header;
	struct reply reply = {};
	int err = read_whole(WORKER_SOCKET, &header, sizeof(header));

	if (!err)
		err = vector__reserve(&request, header.size) ?:
			      read_whole(WORKER_SOCKET, request.items, header.size);
	if (!err) {
		request.count = header.size;
		err = answer__make(context, header.route, &request, &reply);
	}
	if (!err)
		err = io__write(WORKER_SOCKET, &(struct reply_header){ reply.status, reply.size }, sizeof(struct reply_header)) ?:
			      io__write(WORKER_SOCKET, reply.json, reply.size);
	vector__free(&request);
	free(reply.json);
	return err;
}

static _Noreturn void work(int socket, const struct viewed_file *file)
{
	struct context context = { .file = file };

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	/* A browser's connection would otherwise stay open after the server has closed it. */
	dup2(socket, WORKER_SOCKET);
	closefrom(WORKER_SOCKET + 1);
	while (!answer_next(&context))
		malloc_trim(0);
	_exit(0);
}

static int worker__start(struct worker *worker, const struct viewed_file *file)
{
	int ends[2], err;
	pid_t pid;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return -errno;
	pid = fork();
	if (!pid)
		work(ends[1], file);
	err = pid < 0 ? -errno : 0;
	close(ends[1]);
	if (err)
		close(ends[0]);
	else
		*worker = (struct worker){ pid, ends[0] };
	return err;
}

int worker__ask(struct worker *worker, const struct viewed_file *file, const struct route *route,
		const struct request *request)
{
	struct request_header header = { route, request->count };
	int err = worker->pid ? 0 : worker__start(worker, file);

	if (err)
		return err;
	return io__write(worker->socket, &header, sizeof(header)) ?:
		       io__write(worker->socket, request->items, request->count);
}

int worker__take_reply(struct worker *worker, struct reply *reply)
{
	struct reply_header header;
	int err = read_whole(worker->socket, &header, sizeof(header));

	if (err)
		return err;
	*reply = (struct reply){ header.status, malloc(header.size), header.size };
	return reply->json ? read_whole(worker->socket, reply->json, reply->size) : -ENOMEM;
}

void worker__stop(struct worker *worker)
{
	if (!worker->pid)
		return;
	kill(worker->pid, SIGKILL);
	close(worker->socket);
	while (waitpid(worker->pid, NULL, 0) < 0 && errno == EINTR)
		continue;
	*worker = (struct worker){};
}
