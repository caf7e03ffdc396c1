// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/launch/child.h"

#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#define EXEC_FAILED 127

static const int handled_signals[] = { SIGCHLD, SIGINT,	 SIGQUIT, SIGTERM,
				       SIGHUP,	SIGUSR1, SIGUSR2, SIGXFSZ };

static int take_over_signals(struct child *child)
{
	struct rlimit most;
	sigset_t handled;

	sigemptyset(&handled);
	for (size_t i = 0; i < ARRAY_SIZE(handled_signals); i++)
		sigaddset(&handled, handled_signals[i]);
	child->signals = signalfd(-1, &handled, SFD_CLOEXEC | SFD_NONBLOCK);
	if (child->signals < 0)
		return -errno;
	sigprocmask(SIG_BLOCK, &handled, &child->mask);
	/* If it is ignored, there is no status to wait for. */
	sigaction(SIGCHLD, &(struct sigaction){ .sa_handler = SIG_DFL }, &child->on_child);
	/* Each traced process costs a descriptor. */
	getrlimit(RLIMIT_NOFILE, &child->open_files);
	most = (struct rlimit){ child->open_files.rlim_max, child->open_files.rlim_max };
	setrlimit(RLIMIT_NOFILE, &most);
	return 0;
}

static void give_back_signals(const struct child *child)
{
	close(child->signals);
	setrlimit(RLIMIT_NOFILE, &child->open_files);
	sigaction(SIGCHLD, &child->on_child, NULL);
	sigprocmask(SIG_SETMASK, &child->mask, NULL);
}

static _Noreturn void become(const struct child *child, const struct child_setup *setup)
{
	struct rlimit core;

	if (setup->inherited_fd >= 0)
		fcntl(setup->inherited_fd, F_SETFD, 0);
	if (setup->silent) {
		int null = open("/dev/null", O_RDWR | O_CLOEXEC);

		for (int fd = STDIN_FILENO; null >= 0 && fd <= STDERR_FILENO; fd++)
			dup2(null, fd);
	}
	if (setup->no_core && !getrlimit(RLIMIT_CORE, &core))
		setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, core.rlim_max });
	if (setup->traced)
		raise(SIGSTOP);
	give_back_signals(child);
	execv(setup->path, (char *const *)setup->argv);
	notice("%s: %s", setup->path, strerror(errno));
	_exit(EXEC_FAILED);
}

int child__start(struct child *child, const struct child_setup *setup, struct error *error)
{
	int err;

	*child = (struct child){ 0 };
	if (take_over_signals(child))
		return error__from_errno(error, "signalfd");
	child->pid = fork();
	if (!child->pid)
		become(child, setup);
	if (child->pid > 0)
		return 0;
	err = error__from_errno(error, "fork");
	give_back_signals(child);
	return err;
}

bool child__take_signals(struct child *child)
{
	struct signalfd_siginfo signal;
	bool snapshot = false;

	while (read(child->signals, &signal, sizeof(signal)) == sizeof(signal)) {
		int number = signal.ssi_signo;

		/* What comes from the terminal has reached the child too. */
		if (number == SIGUSR2)
			snapshot = true;
		else if (number != SIGCHLD && number != SIGXFSZ && !child->exited &&
			 (signal.ssi_code != SI_KERNEL || number == SIGHUP) &&
			 (pid_t)signal.ssi_pid != child->pid)
			kill(child->pid, number);
	}
	return snapshot;
}

void child__poll(struct child *child)
{
	if (!child->exited)
		child->exited = waitpid(child->pid, &child->wait_status, WNOHANG) != 0;
}

int child__finish(struct child *child)
{
	for (child__poll(child); !child->exited; child__poll(child)) {
		poll(&(struct pollfd){ child->signals, POLLIN, 0 }, 1, -1);
		child__take_signals(child);
	}
	child__take_signals(child);
	give_back_signals(child);
	return WIFSIGNALED(child->wait_status) ? 128 + WTERMSIG(child->wait_status) :
						 WEXITSTATUS(child->wait_status);
}
