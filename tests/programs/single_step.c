// SPDX-License-Identifier: GPL-2.0-or-later
/* Prints the address of each step that the CPU takes through a program. */
#include <stdio.h>
#include <sys/ptrace.h>
#include <sys/reg.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	pid_t pid = argc > 1 ? fork() : -1;
	int status = 1;

	if (!pid) {
		if (!ptrace(PTRACE_TRACEME, 0, NULL, NULL))
			execv(argv[1], argv + 1);
		_exit(1);
	}
	while (pid > 0 && waitpid(pid, &status, 0) > 0 && WIFSTOPPED(status)) {
		printf("%lx\n", ptrace(PTRACE_PEEKUSER, pid, RIP * sizeof(long), NULL));
		ptrace(PTRACE_SINGLESTEP, pid, NULL, NULL);
	}
	return status != 0;
}
