// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/launch/child.h"

#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#define EXEC_FAILED 127

static const int handled_signals[] = { SIGCHLD, SIGINT,	 SIGQUIT, SIGTERM,
				       SIGHUP,	SIGUSR1, SIGUSR2, SIGXFSZ };

static int block_signals(struct child *child)
{
	sigset_t handled;

	sigemptyset(&handled);
	for (size_t i = 0; i < ARRAY_SIZE(handled_signals); i++)
		sigaddset(&handled, handled_signals[i]);
	child->signals = signalfd(-1, &handled, SFD_CLOEXEC | SFD_NONBLOCK);
	if (child->signals < 0)
		return -errno;
	sigprocmask(SIG_BLOCK, &handled, &child->mask);
	/* While SIGCHLD is ignored, the kernel discards the child's exit status. */
	sigaction(SIGCHLD, &(struct sigaction){ .sa_handler = SIG_DFL }, &child->on_child);
	return 0;
}

/* The software engine needs a descriptor for each traced process. */
static void raise_file_limit(struct child *child)
{
	struct rlimit *old = &child->open_files;

	getrlimit(RLIMIT_NOFILE, old);
	setrlimit(RLIMIT_NOFILE, &(struct rlimit){ old->rlim_max, old->rlim_max });
}

static void restore_settings(const struct child *child)
{
	close(child->signals);
	setrlimit(RLIMIT_NOFILE, &child->open_files);
	sigaction(SIGCHLD, &child->on_child, NULL);
	sigprocmask(SIG_SETMASK, &child->mask, NULL);
}

static _Noreturn void exec_child(const struct child *child, const struct child_setup *setup)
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
	if (setup->cpus)
		sched_setaffinity(0, sizeof(*setup->cpus), setup->cpus);
	if (setup->tracer)
		prctl(PR_SET_PTRACER, setup->tracer);
	if (setup->traced)
		raise(SIGSTOP);
	if (setup->extra_variable)
		putenv(setup->extra_variable);
	restore_settings(child);
	execv(setup->path, (char *const *)setup->argv);
	notice("%s: %s", setup->path, strerror(errno));
	_exit(EXEC_FAILED);
}

int child__spawn(struct child *child, const struct child_setup *setup, struct error *error)
{
	pid_t pid = fork();

	if (pid < 0)
		return error__from_errno(error, "fork");
	if (!pid)
		exec_child(child, setup);
	child->pid = pid;
	return 0;
}

int child__start(struct child *child, const struct child_setup *setup, struct error *error)
{
	int err;

	*child = (struct child){ 0 };
	if (block_signals(child))
		return error__from_errno(error, "signalfd");
	raise_file_limit(child);
	err = setup ? child__spawn(child, setup, error) : 0;
	if (err)
		restore_settings(child);
	return err;
}

static bool should_forward(const struct child *child, const struct signalfd_siginfo *signal)
{
	if (signal->ssi_signo == SIGCHLD || signal->ssi_signo == SIGXFSZ)
		return false;
	/* The terminal sends Ctrl-C and the like to the child too, but a hangup only to us. */
	if (signal->ssi_code == SI_KERNEL && signal->ssi_signo != SIGHUP)
		return false;
	return (pid_t)signal->ssi_pid != child->pid;
}

bool child__take_signals(struct child *child)
{
	struct signalfd_siginfo signal;
	bool snapshot = false;

	while (read(child->signals, &signal, sizeof(signal)) == sizeof(signal)) {
		if (signal.ssi_signo == SIGUSR2)
			snapshot = true;
		else if (!child->pid)
			child->exited |= signal.ssi_signo != SIGCHLD && signal.ssi_signo != SIGXFSZ;
		else if (!child->exited && should_forward(child, &signal))
			kill(child->pid, (int)signal.ssi_signo);
	}
	return snapshot;
}

void child__poll(struct child *child)
{
	if (child->pid && !child->exited)
		child->exited = waitpid(child->pid, &child->wait_status, WNOHANG) != 0;
}

int child__finish(struct child *child)
{
	for (child__poll(child); child->pid && !child->exited; child__poll(child)) {
		poll(&(struct pollfd){ child->signals, POLLIN, 0 }, 1, -1);
		child__take_signals(child);
	}
	child__take_signals(child);
	restore_settings(child);
	return WIFSIGNALED(child->wait_status) ? 128 + WTERMSIG(child->wait_status) :
						 WEXITSTATUS(child->wait_status);
}
